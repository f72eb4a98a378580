package sim

import (
	"cmp"
	"fmt"
	"strings"
)

// triton speaks Triton's generate extension, which has no usage and no end mark.
type triton struct {
	generation
	start []byte // of every object, up to its text
}

// tritonSampling is found at the top of a request for the TensorRT-LLM backend,
// and under parameters for the vLLM one.
type tritonSampling struct {
	MaxTokens *int `json:"max_tokens"`
	MinTokens int  `json:"min_tokens"`
	MinLength int  `json:"min_length"`
	IgnoreEOS bool `json:"ignore_eos"`
}

func serveTriton(x *exchange) error {
	x.plainErrors = true
	var r struct {
		tritonSampling
		Parameters   tritonSampling `json:"parameters"`
		TextInput    promptList     `json:"text_input"`
		ExcludeInput *bool          `json:"exclude_input_in_output"`
	}
	if err := x.decode(&r); err != nil {
		return err
	}
	if len(r.TextInput) != 1 {
		return badRequest("text_input must hold one prompt, not %d", len(r.TextInput))
	}
	path := x.request.URL.Path
	model := strings.Split(path, "/")[3] // the route is /v2/models/MODEL/...
	t := &triton{generation: generation{
		model: model, prompts: r.TextInput, limit: cmp.Or(r.MaxTokens, r.Parameters.MaxTokens),
		atLeast:   max(r.MinTokens, r.MinLength, r.Parameters.MinTokens, r.Parameters.MinLength),
		ignoreEOS: r.IgnoreEOS || r.Parameters.IgnoreEOS,
		stream:    strings.HasSuffix(path, "/generate_stream"), echo: r.ExcludeInput != nil && !*r.ExcludeInput,
	}}
	t.start = fmt.Appendf(nil, `{"model_name":%s,"model_version":"1",`, quote(model))
	return x.generate(&t.generation, t)
}

func (*triton) open(*exchange)         {}
func (*triton) finish(*exchange) error { return nil }

func (t *triton) token(x *exchange, p piece) { x.event("", t.object(x, p.text)) }

func (t *triton) whole(x *exchange) []byte {
	return t.object(x, x.server.appendText(nil, &t.generation, 0, 0, t.length))
}

func (t *triton) object(x *exchange, text []byte) []byte {
	x.payload = append(appendMember(append(x.payload[:0], t.start...), "text_output", text), '}')
	return x.payload
}
