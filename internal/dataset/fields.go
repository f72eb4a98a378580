package dataset

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"airgauge/internal/exit"
)

// maxTokens is ten times the longest context window on offer.
const maxTokens = 100_000_000

// target returns the field of row that a user's key fills, or nil. The names
// are those of genai-perf, AIPerf, Mooncake and vLLM's benchmark.
func target(row *Row, key string) any {
	switch key {
	case "text", "text_input", "prompt":
		return &row.Text
	case "texts":
		return &row.Texts
	case "system", "system_prompt":
		return &row.System
	case "role":
		return &row.Role
	case "image", "images":
		return &row.Images
	case "audio", "audios":
		return &row.Audios
	case "input_length":
		return &row.InputLength
	case "output_length", "output_tokens", "max_tokens":
		return &row.OutputLength
	case "hash_ids":
		return &row.HashIDs
	case "session_id":
		return (*label)(&row.SessionID)
	case "timestamp":
		return &row.Timestamp
	case "delay":
		return &row.Delay
	case "extra":
		return &row.Extra
	}
	return nil
}

// label is a string that users also write as a number.
type label string

// decode stores m's value in field. It accepts the harmless variations that
// data tools write: 128.0 for 128, and one string for a list of one.
func decode(m member, field any) error {
	into := func(v any) bool { return json.Unmarshal(m.value, v) == nil }
	var ok bool
	var want string
	switch f := field.(type) {
	case *string:
		ok, want = into(f), "a string"
	case *label:
		ok, want = into(f) || into((*json.Number)(f)), "a string or a number"
	case *[]string:
		var one string
		if ok, want = into(&one), "a string or a list of strings"; !ok {
			ok = into(f)
		} else if one != "" {
			*f = []string{one}
		}
	case *int:
		var n float64
		ok, want = into(&n) && n == math.Trunc(n) && n >= 1 && n <= maxTokens, fmt.Sprintf("a whole number from 1 to %d", maxTokens)
		*f = int(n)
	case *[]int64:
		// A null in the list would decode as 0.
		ok, want = into(f) && !strings.Contains(string(m.value), "null"), "a list of whole numbers"
	case *float64, **float64:
		ok, want = into(f), "a number of milliseconds"
	case *map[string]json.RawMessage:
		ok, want = into(f), "an object"
	default:
		ok, want = into(f), "a list"
	}
	if !ok {
		return exit.Hint(fmt.Errorf("%q holds %.40q, want %s", m.key, m.value, want), "correct the value or remove the key")
	}
	return nil
}

func blank(text string) bool { return strings.TrimSpace(text) == "" }

func (r Row) empty() bool {
	return blank(r.Text) && len(r.Texts)+len(r.Images)+len(r.Audios)+r.InputLength == 0
}

// validate holds the rules for users' rows and stored rows alike.
func (r Row) validate() error {
	switch {
	case r.InputLength < 0 || r.OutputLength < 0 || max(r.InputLength, r.OutputLength) > maxTokens:
		return fmt.Errorf("a length is not between 1 and %d", maxTokens)
	case r.empty():
		return exit.Hint(errors.New("the prompt is empty"), `give the row a "text" or an "input_length", or remove it`)
	case slices.ContainsFunc(r.Texts, blank):
		return exit.Hint(errors.New(`"texts" holds an empty text`), "remove it from the list")
	case r.Delay < 0 || r.Timestamp != nil && *r.Timestamp < 0:
		return exit.Hint(errors.New("a timestamp or delay is negative"), "give milliseconds from 0 up")
	case len(r.HashIDs) > 0 && r.InputLength == 0:
		return exit.Hint(errors.New(`"hash_ids" needs "input_length"`), "add the prompt's length in tokens")
	}
	return nil
}

// checkMedia refuses paths, which would mean nothing where the rows are used.
func (r Row) checkMedia() error {
	for _, ref := range slices.Concat(r.Images, r.Audios) {
		scheme, _, _ := strings.Cut(ref, ":")
		if !slices.Contains([]string{"http", "https", "data"}, strings.ToLower(scheme)) || scheme == ref {
			return exit.Hint(fmt.Errorf("the media file %.100q is not a URL", ref),
				"give a data: URL, or an http(s) URL that the server can reach")
		}
	}
	return nil
}
