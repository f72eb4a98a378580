package main

import (
	"context"
	"fmt"
	"slices"
)

func (s settings) standardLoad() load {
	return s.scaled(load{streams: 1000, requests: 3000, in: 200, out: 200, sim: usualTiming})
}

// standard measures run's cost against the floor's, and its times against the simulator's.
func (s settings) standard(ctx context.Context, dir string) ([]figure, error) {
	l := s.standardLoad()
	return repeat(ctx, dir, s.runs, func(st stage) ([]figure, error) {
		floor, err := st.serveFloor(ctx, l, "")
		if err != nil {
			return nil, err
		}
		// run batches its reads under this load, so a floor that does the same is shown too.
		batched, err := st.serveFloor(ctx, l, "-pause 1ms")
		if err != nil {
			return nil, err
		}
		t, err := st.trial(ctx, l, watcher{})
		if err != nil {
			return nil, err
		}
		return slices.Concat([]figure{
			measured("CPU per token, floor", floor.cpuPer(t.tokens), "µs"),
			measured("CPU per token, run", t.cpuPer(t.tokens), "µs"),
			measured("CPU per token, run over floor", t.cpu.Seconds()/floor.cpu.Seconds(), "x").atMost(1.4),
			measured("CPU per token, batching floor", batched.cpuPer(t.tokens), "µs"),
			measured("CPU per token, run over batching floor", t.cpu.Seconds()/batched.cpu.Seconds(), "x"),
		}, t.exactness(), []figure{
			measured("error in one request's TTFT, mean", mean(t.firstTokenError), "ms").atMost(0.1),
			measured("error in one request's TTFT, p99", percentile(t.firstTokenError, 99), "ms").atMost(1),
			measured("error in one request's time per token, mean", mean(t.perTokenError), "ms"),
			measured("start to first request", t.startUp(), "s").atMost(0.5),
			measured("start to first measured request", t.firstArrival.Sub(t.started).Seconds(), "s"),
			t.peakMemory().atMost(300),
			// These show that the load was the one asked for.
			measured("peak load", float64(t.peakStreams), "streams").atLeast(float64(l.streams)),
			measured("true mean TTFT", mean(t.firstToken), "ms"),
			measured("true mean time per token", mean(t.perToken), "ms"),
		}), nil
	})
}

// serveFloor asks the log whether the floor got every token, since the floor cannot tell.
func (st stage) serveFloor(ctx context.Context, l load, flags string) (outcome, error) {
	o, err := st.serve(ctx, l, watcher{}, st.floorClient(l, flags))
	if got, want := generated(o.log), l.requests*l.out; err == nil && got != want {
		err = fmt.Errorf("the floor was sent %d tokens, want %d", got, want)
	}
	return o, err
}
