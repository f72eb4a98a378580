package main

import (
	"fmt"
	"io"
	"slices"
	"text/tabwriter"
)

// A figure is one measured value. One without a target is only reported.
type figure struct {
	name   string
	value  float64
	unit   string
	target string
	missed bool
}

func measured(name string, value float64, unit string) figure {
	return figure{name: name, value: value, unit: unit}
}

// The comparisons are negated so that NaN is a miss.

func (f figure) atMost(limit float64) figure {
	f.target, f.missed = fmt.Sprintf("at most %g %s", limit, f.unit), !(f.value <= limit)
	return f
}

func (f figure) atLeast(limit float64) figure {
	f.target, f.missed = fmt.Sprintf("at least %g %s", limit, f.unit), !(f.value >= limit)
	return f
}

// report prints the figures, and fails if any missed its target.
func report(out io.Writer, figures []figure) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	var missed []string
	for _, f := range figures {
		mark := ""
		if f.missed {
			mark, missed = "MISSED", append(missed, f.name)
		} else if f.target != "" {
			mark = "ok"
		}
		fmt.Fprintf(table, "  %s\t%.4g %s\t%s\t%s\n", f.name, f.value, f.unit, f.target, mark)
	}
	if err := table.Flush(); err != nil {
		return err
	}
	if missed != nil {
		return fmt.Errorf("missed the target for %q", missed)
	}
	return nil
}

func mean(values []float64) float64 {
	sum := 0.0
	for _, v := range values {
		sum += v
	}
	return sum / float64(len(values))
}

// percentile interpolates linearly, as run does. The values must not be empty.
func percentile(values []float64, p float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	rank := p / 100 * float64(len(sorted)-1)
	low := int(rank)
	return sorted[low] + (rank-float64(low))*(sorted[min(low+1, len(sorted)-1)]-sorted[low])
}
