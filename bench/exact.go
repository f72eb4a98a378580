package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"strings"

	"airgauge/interop/rig"
)

// exact compares run's times with the simulator's own, request by request.
func exact(ctx context.Context, dir string) ([]figure, error) {
	const streams, requests, tokens = 1000, 3000, 200
	t, err := runTrial(ctx, dir, "--ttft 100ms --itl 20ms", fmt.Sprintf(
		"--endpoint-type chat --streaming --concurrency %d --request-count %d --isl %d --osl %[3]d", streams, requests, tokens))
	if err != nil {
		return nil, err
	}
	if t.tokens != requests*tokens {
		return nil, fmt.Errorf("%d tokens were measured, want %d", t.tokens, requests*tokens)
	}
	reported := t.summary.Levels[0].Metrics["time_to_first_token"]
	if reported.Avg == nil || reported.P99 == nil {
		return nil, errors.New("the summary has no time to first token")
	}
	return []figure{
		measured("error in time to first token, mean", mean(t.firstTokenError), "ms").atMost(0.1),
		measured("error in time to first token, p99", percentile(t.firstTokenError, 99), "ms").atMost(1),
		measured("error in the summary's mean of it", math.Abs(*reported.Avg-mean(t.firstToken)), "ms"),
		measured("error in the summary's p99 of it", math.Abs(*reported.P99-percentile(t.firstToken, 99)), "ms"),
		measured("error in time per token, mean", mean(t.perTokenError), "ms"),
		measured("start to first request", t.firstArrival.Sub(t.started).Seconds(), "s").atMost(1),
		measured("CPU per token", float64(t.cpu.Microseconds())/float64(t.tokens), "µs"),
		measured("peak memory", float64(t.peakBytes)/1e6, "MB"),
		// These show that the load was the one asked for.
		measured("peak load", float64(t.peakStreams), "streams").atLeast(streams),
		measured("server's true time to first token, mean", mean(t.firstToken), "ms"),
		measured("server's true time per token, mean", mean(t.perToken), "ms"),
	}, nil
}

// A trial is one run against a fresh simulator, each on a core of its own.
type trial struct {
	cost
	comparison
	summary rig.Summary
}

func runTrial(ctx context.Context, dir, simFlags, runFlags string) (t trial, err error) {
	clientCore, serverCore, err := twoCores()
	if err != nil {
		return t, err
	}
	bundle, err := rig.CreateBundle(ctx, dir, "--tokenizer", rig.Llama3())
	if err != nil {
		return t, err
	}
	logFile, artifacts := filepath.Join(dir, "sim.jsonl"), filepath.Join(dir, "artifacts")
	args := append([]string{"sim", "--listen", "127.0.0.1:0", "--log", logFile}, strings.Fields(simFlags)...)
	sim, err := rig.Start(pinned(ctx, serverCore, rig.Program("run"), args...), dir)
	if err != nil {
		return t, err
	}
	defer func() { _ = sim.Stop() }()
	url, err := sim.AwaitURL(ctx)
	if err != nil {
		return t, err
	}

	args = append(bundle.Flags(), "-u", url, "--artifact-dir", artifacts, "--no-preflight")
	if t.cost, err = watch(pinned(ctx, clientCore, rig.Program("run"), append(args, strings.Fields(runFlags)...)...)); err != nil {
		return t, err
	}
	// The log is complete only once the simulator has stopped.
	_ = sim.Stop() // a line that it failed to write is missed by compare
	log, err := rig.ReadLines[served](logFile)
	if err != nil {
		return t, err
	}
	result, err := rig.ReadResult(artifacts)
	if err != nil {
		return t, err
	}
	t.summary = result.Summary
	t.comparison, err = compare(result.Records, log)
	return t, err
}
