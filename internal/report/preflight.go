package report

import (
	"fmt"
	"io"
	"strings"

	"airgauge/internal/report/page"
	"airgauge/internal/result"
)

// Preflight writes what the preflight found. generates says whether the API
// has replies with tokens, of which there is more to say.
func Preflight(w io.Writer, server *result.Server, generates bool) error {
	var b strings.Builder
	line := func(label, value string) { fmt.Fprintf(&b, "  %-14s %s\n", label+":", page.Printable(value)) }
	for _, p := range server.Preflight {
		fmt.Fprintf(&b, "%s answers for %s\n", server.URLs[p.URL], page.Printable(p.Model))
		if p.Software != "" {
			line("software", p.Software)
		}
		if generates {
			line("output length", describeLength(&p))
			line("usage", map[bool]string{true: "given", false: "not given, so the client counts replies"}[p.Usage])
			line("token count", describeCount(&p))
		}
		for _, warning := range p.Warnings {
			line("warning", warning)
		}
	}
	_, err := io.WriteString(w, b.String())
	return err
}

func describeLength(p *result.Probe) string {
	switch {
	case !p.ObeysLength:
		return "not obeyed"
	case p.LengthField != "":
		return "obeys " + p.LengthField
	}
	return "obeyed"
}

func describeCount(p *result.Probe) string {
	switch {
	case p.TokenizerAgrees == nil:
		return "unknown, as it takes both a tokenizer and the server's usage"
	case !*p.TokenizerAgrees:
		return "differs from our tokenizer's"
	}
	return fmt.Sprintf("agrees with our tokenizer; the server adds %d to a prompt", *p.TemplateTokens)
}
