package report

import (
	"bytes"
	"encoding/json"
	"io"

	"airgauge/internal/result"
)

// summaryJSON writes what result.EncodeJSON would, but holds the text of only
// one level at a time: that of a long sweep runs to tens of megabytes.
func summaryJSON(w io.Writer, s *result.Summary) error {
	if len(s.Levels) == 0 {
		return result.EncodeJSON(w, s)
	}
	var text bytes.Buffer
	head := *s
	head.Levels = []result.Level{}
	if err := result.EncodeJSON(&text, &head); err != nil {
		return err
	}
	text.Truncate(text.Len() - len("]\n}\n")) // levels is the last key

	const indent = "    "
	e := json.NewEncoder(&text)
	e.SetIndent(indent, "  ")
	e.SetEscapeHTML(false)
	for i := range s.Levels {
		if i > 0 {
			text.WriteByte(',')
		}
		text.WriteString("\n" + indent)
		if err := e.Encode(&s.Levels[i]); err != nil {
			return err
		}
		text.Truncate(text.Len() - len("\n"))
		if _, err := text.WriteTo(w); err != nil {
			return err
		}
	}
	_, err := io.WriteString(w, "\n  ]\n}\n")
	return err
}
