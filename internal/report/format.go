package report

import (
	"errors"
	"io"

	"airgauge/internal/result"
)

// Format is a form in which a summary is printed. It is a flag's value, and
// its zero value is the terminal's table.
type Format string

// The formats.
const (
	AsText     Format = "text"
	AsJSON     Format = "json"
	AsHTML     Format = "html"
	AsMarkdown Format = "markdown"
	AsCSV      Format = "csv"
)

// Set takes a format's name.
func (f *Format) Set(name string) error {
	switch format := Format(name); format {
	case AsText, AsJSON, AsHTML, AsMarkdown, AsCSV:
		*f = format
	case "md":
		*f = AsMarkdown
	default:
		return errors.New("choose text, json, html, markdown or csv")
	}
	return nil
}

func (f *Format) String() string { return string(*f) }

// Type names the flag's value in help.
func (*Format) Type() string { return "format" }

// Write prints a summary. samples may be nil.
func (f *Format) Write(w io.Writer, s *result.Summary, samples Samples) error {
	switch *f {
	case AsJSON:
		return summaryJSON(w, s)
	case AsHTML:
		return Page(s, samples).HTML(w)
	case AsMarkdown:
		return Page(s, nil).Markdown(w)
	case AsCSV:
		return Page(s, nil).CSV(w)
	default:
		return Text(w, s)
	}
}
