package runner

import (
	"context"
	"fmt"
	"time"

	"airgauge/internal/exit"
	"airgauge/internal/plan"
	"airgauge/internal/result"
	"airgauge/runner/internal/workload"
)

// connectAhead is how long before a set start connections are opened: time
// enough to open them, and too little for a server to drop them as idle.
const connectAhead = 2 * time.Second

// onTime is how late a host may wake for a set start and still count from it.
const onTime = 20 * time.Millisecond

// ownSlots returns the most requests that this host may have in flight; zero for no limit.
func (l *level) ownSlots() int { return l.plan.Shard.Slots(&l.plan.Load) }

// awaitStart returns when it is time to connect.
func (l *level) awaitStart(ctx context.Context) error {
	shard := l.plan.Shard
	if shard.Split() && l.sequential() {
		return exit.Usagef("--shard does not apply to a sequence model: leave it out")
	}
	if shard.StartAt == 0 || len(l.measuredLevels()) > 0 {
		return nil
	}
	if wait := l.env.Clock.Until(shard.StartAt); wait < 0 {
		l.env.Note("the time of --start-at passed %v ago, so sending starts now", -wait.Round(time.Millisecond))
	} else {
		l.env.Note("waiting %v for --start-at", wait.Round(time.Millisecond))
		sleep(ctx, wait-connectAhead)
	}
	return context.Cause(ctx)
}

// outlineForeign fills in a job that another shard sends. It takes its place
// in the schedule and the quota here too, but needs no wording.
func (l *level) outlineForeign(j *job) (err error) {
	if w := &l.plan.Workload; w.Synthetic() && w.Turns == (plan.Turns{}) {
		j.Turns = make([]workload.Turn, 1)
		return nil
	}
	j.Conversation, err = l.workload.Conversation(j.at)
	return err
}

// leastOverlap is the share of the longest shard's span that all must have in common.
const leastOverlap = 0.8

// shardReasons returns what is wrong with a merged run as such.
func shardReasons(run *result.Run) []result.Reason {
	if len(run.Shards) == 0 {
		return nil
	}
	common, longest := run.Shards[0].Span, 0.0
	for _, s := range run.Shards {
		common = result.Interval{Start: max(common.Start, s.Span.Start), End: min(common.End, s.Span.End)}
		longest = max(longest, s.Span.Seconds())
	}
	share := max(0, common.Seconds()) / longest
	if !(share < leastOverlap) {
		return nil
	}
	return []result.Reason{{Code: "shards_apart", Status: result.Suspect, Message: fmt.Sprintf(
		"The shards all ran together for only %.0f%% of the time, so the server did not get the whole load. Give them one --start-at, check their clocks, and run for longer.", 100*share)}}
}
