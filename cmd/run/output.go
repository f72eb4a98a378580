package main

import (
	"errors"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"airgauge/internal/launch"
	"airgauge/internal/report"
	"airgauge/internal/result"
)

// output holds the flags of every command that prints a summary.
type output struct{ json, strict bool }

func (o *output) bind(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&o.json, "json", false, "print the summary as JSON, in place of the table")
	cmd.Flags().BoolVar(&o.strict, "strict", false, "exit with 5 on a suspect verdict too")
}

// print writes the summary to stdout, and returns the error that its verdict calls for.
func (o *output) print(cmd *cobra.Command, summary *result.Summary) error {
	write := report.Text
	if o.json {
		write = func(w io.Writer, s *result.Summary) error { return result.EncodeJSON(w, s) }
	}
	outcome := launch.Outcome(cmd.Context(), summary, o.strict)
	if err := write(cmd.OutOrStdout(), summary); err != nil {
		return errors.Join(outcome, fmt.Errorf("printing the result: %w", err))
	}
	return outcome
}
