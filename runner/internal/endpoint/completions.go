package endpoint

import (
	"errors"
	"strings"

	"airgauge/internal/plan"
)

// completions is OpenAI's text completions.
func completions() Type {
	return Type{Path: fixedPath("/v1/completions"), Body: completionsBody, Decode: decodeCompletions, Generates: true, MarksEnd: true}
}

func completionsBody(r *Request, e *plan.Endpoint) (map[string]any, error) {
	prompts, err := r.Prompts()
	if err != nil {
		return nil, err
	}
	body := openAIBody(r, e, plan.MaxTokens)
	if body["prompt"] = prompts; len(prompts) == 1 {
		body["prompt"] = prompts[0] // some servers answer a list of one with a list
	}
	return body, nil
}

// Prompts flattens the request for an API that takes bare text: each text of
// the last message, after all the earlier ones. A space joins them, which adds
// no token in the usual vocabularies.
func (r *Request) Prompts() ([]string, error) {
	var history string
	for i, m := range r.Messages {
		if len(m.Images)+len(m.Audios) > 0 {
			return nil, errors.New("this endpoint type takes no images or audio: use chat")
		}
		if i < len(r.Messages)-1 {
			history += strings.Join(m.Texts, " ") + " "
		}
	}
	var prompts []string
	for _, text := range r.Messages[len(r.Messages)-1].Texts {
		prompts = append(prompts, history+text)
	}
	return prompts, nil
}

type completionsChoice struct {
	Text         string `json:"text"`
	FinishReason string `json:"finish_reason"`
}

func decodeCompletions(data []byte, e *Event) error {
	var reply openAIReply[completionsChoice]
	if err := reply.decode(data, e); err != nil {
		return err
	}
	for _, choice := range reply.Choices {
		e.Text = append(e.Text, choice.Text...)
		if err := finish(choice.FinishReason, e); err != nil {
			return err
		}
	}
	return nil
}
