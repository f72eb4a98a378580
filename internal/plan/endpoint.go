package plan

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Endpoint says how requests are worded.
type Endpoint struct {
	Type      string `json:"type"`
	Streaming bool   `json:"streaming"`
	// Models are the served names. With none, the server is asked.
	Models []string `json:"models"`
	// ModelSelection is RoundRobin or Random.
	ModelSelection string `json:"model_selection"`

	// LengthField carries the output length of a chat request. Empty leaves the
	// choice to the preflight, or else means max_tokens.
	LengthField string `json:"length_field,omitempty"`
	// NoIgnoreEOS lets a reply end before the length asked.
	NoIgnoreEOS bool `json:"no_ignore_eos,omitempty"`
	// NoUsage keeps stream_options out of requests, for servers that refuse it.
	NoUsage bool `json:"no_usage,omitempty"`
	// RunningUsage asks for a token count on each event.
	RunningUsage bool `json:"running_usage,omitempty"`
	// Extra is merged into each request's body.
	Extra map[string]json.RawMessage `json:"extra_inputs,omitempty"`
}

// The endpoint types.
const (
	Chat                = "chat"
	Completions         = "completions"
	Responses           = "responses"
	Embeddings          = "embeddings"
	Rankings            = "rankings"
	TEIRankings         = "hf_tei_rankings"
	CohereRankings      = "cohere_rankings"
	HuggingFaceGenerate = "huggingface_generate"
	TritonGenerate      = "generate"
	ImageRetrieval      = "image_retrieval"
	Template            = "template"
)

// Generates reports whether replies hold tokens.
func (e *Endpoint) Generates() bool {
	return e.Type != Embeddings && e.Type != ImageRetrieval && !e.Ranks()
}

// Ranks reports whether a request is a query and its passages.
func (e *Endpoint) Ranks() bool {
	return e.Type == Rankings || e.Type == TEIRankings || e.Type == CohereRankings
}

// TakesText reports whether requests hold text.
func (e *Endpoint) TakesText() bool { return e.Type != ImageRetrieval }

// EndpointTypes returns the values of --endpoint-type.
func EndpointTypes() []string { return []string{Chat, Completions} }

// The ways to choose among several.
const (
	RoundRobin = "round_robin"
	Random     = "random"
)

// The fields that may carry a chat request's output length.
const (
	MaxTokens           = "max_tokens"
	MaxCompletionTokens = "max_completion_tokens"
)

func defaultEndpoint() Endpoint {
	return Endpoint{Type: Chat, Streaming: true, ModelSelection: RoundRobin}
}

func (e *Endpoint) bind(f *Flags) {
	var extra []string
	f.choice(&e.Type, "endpoint-type", "the API to call", EndpointTypes()...)
	f.set.BoolVar(&e.Streaming, "streaming", false, "ask for a streamed reply; on by itself only when no --endpoint-type is given")
	f.set.StringSliceVarP(&e.Models, "model", "m", nil, "served model `name`; repeats (default: the one that /v1/models lists)")
	f.alias("model", "model-names")
	f.local("model")
	f.choice(&e.ModelSelection, "model-selection-strategy", "how each conversation picks among several models", RoundRobin, Random)
	f.choice(&e.LengthField, "length-field", "chat field for the output length (default: the one that the preflight finds to work)", MaxTokens, MaxCompletionTokens)
	f.set.BoolVar(&e.NoIgnoreEOS, "no-ignore-eos", false, "let replies end before the output length asked")
	f.set.BoolVar(&e.NoUsage, "no-usage", false, "do not ask a stream for the server's token counts")
	f.set.BoolVar(&e.RunningUsage, "running-usage", false, "ask for a token count on each event (vLLM and SGLang), for exact times when events hold several tokens")
	f.set.StringArrayVar(&extra, "extra-inputs", nil, "`KEY:VALUE` or a JSON object, merged into each request's body; repeats")
	f.oneOf("no-usage", "running-usage")
	f.after = append(f.after, func(p *Plan) (err error) {
		if !f.set.Changed("endpoint-type") && !f.set.Changed("streaming") {
			p.Endpoint.Streaming = true
		}
		p.Endpoint.Extra, err = ParseExtraInputs(extra)
		return err
	})
}

func (e *Endpoint) validate() error {
	switch {
	case !slices.Contains(EndpointTypes(), e.Type):
		return fmt.Errorf("--endpoint-type %q is unknown: choose one of %s", e.Type, strings.Join(EndpointTypes(), ", "))
	case slices.Contains(e.Models, ""):
		return errors.New("--model is empty: give the served name, or leave the flag out")
	case e.Extra["stream"] != nil && string(e.Extra["stream"]) != fmt.Sprint(e.Streaming):
		return errors.New("--extra-inputs sets stream, which would contradict how replies are timed: use --streaming")
	}
	return nil
}

// ParseExtraInputs reads values of --extra-inputs. In KEY:VALUE, a value that
// is JSON is taken as JSON, and any other as text.
func ParseExtraInputs(values []string) (map[string]json.RawMessage, error) {
	extra := map[string]json.RawMessage{}
	for i, item := range values {
		if strings.HasPrefix(strings.TrimSpace(item), "{") {
			var object map[string]json.RawMessage
			if err := json.Unmarshal([]byte(item), &object); err != nil {
				return nil, fmt.Errorf("--extra-inputs number %d is not a JSON object: %w", i+1, err)
			}
			maps.Copy(extra, object)
			continue
		}
		key, value, _ := strings.Cut(item, ":")
		if key, value = strings.TrimSpace(key), strings.TrimSpace(value); key == "" || value == "" {
			return nil, fmt.Errorf("--extra-inputs number %d has no key or no value: write KEY:VALUE or a JSON object", i+1)
		}
		if lower := strings.ToLower(value); lower == "true" || lower == "false" {
			value = lower // as Python writes them
		}
		if extra[key] = json.RawMessage(value); !json.Valid(extra[key]) {
			extra[key], _ = json.Marshal(value)
		}
	}
	return extra, nil
}
