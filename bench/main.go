// Bench measures the built programs and prints each figure beside its target.
// It exits with 1 if a target is missed. Run it with `make bench`.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"os/signal"
	"regexp"
	"slices"
	"syscall"
)

// A benchmark lives in its own file, and works in an empty folder of its own.
type benchmark struct {
	name, about string
	run         func(ctx context.Context, dir string) ([]figure, error)
}

func benchmarks() []benchmark {
	return []benchmark{
		{"exact", "run on one core against the simulator's log: 1,000 streams of 200 tokens, 20 ms a token", exact},
		{"verify", "bundle verify on 512 MiB, against zstd, tar and openssl: seven runs each, in turns", verifySpeed},
		{"bundle-memory", "create and verify 5 GiB of JSONL, and run with it unused", bundleMemory},
	}
}

func main() {
	only := flag.String("only", "", "run the benchmarks whose names match this `regexp`")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	err := errors.New("AIRGAUGE_BIN is not set: run this with `make bench`")
	if os.Getenv("AIRGAUGE_BIN") != "" {
		err = runAll(ctx, os.Stdout, benchmarks(), *only)
	}
	stop()
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func runAll(ctx context.Context, out io.Writer, all []benchmark, only string) error {
	pattern, err := regexp.Compile(only)
	if err != nil {
		return fmt.Errorf("ONLY: %w", err)
	}
	var names []string
	var failures []error
	for _, b := range all {
		names = append(names, b.name)
		if !pattern.MatchString(b.name) {
			continue
		}
		if err := runOne(ctx, out, b); ctx.Err() != nil {
			return errors.New("interrupted")
		} else if err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", b.name, err))
		}
	}
	if !slices.ContainsFunc(names, pattern.MatchString) {
		return fmt.Errorf("%q matches none of %q", only, names)
	}
	return errors.Join(failures...)
}

func runOne(ctx context.Context, out io.Writer, b benchmark) (err error) {
	dir, err := os.MkdirTemp("", "airgauge-bench-")
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(dir)) }()
	fmt.Fprintf(out, "%s: %s\n", b.name, b.about)
	figures, err := b.run(ctx, dir)
	if err != nil {
		return err
	}
	return report(out, figures)
}
