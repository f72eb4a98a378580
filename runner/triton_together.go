package runner

import (
	"context"
	"sync"

	"golang.org/x/sync/errgroup"
)

// barrier holds levels until all have reached it, or have ended.
type barrier struct {
	mu      sync.Mutex
	waiting map[*Level]bool
	open    chan struct{}
}

func newBarrier(levels []Level) *barrier {
	b := &barrier{waiting: map[*Level]bool{}, open: make(chan struct{})}
	for i := range levels {
		b.waiting[&levels[i]] = true
	}
	return b
}

// arrive may be called more than once for a level.
func (b *barrier) arrive(l *Level) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.waiting[l] {
		if delete(b.waiting, l); len(b.waiting) == 0 {
			close(b.open)
		}
	}
}

// meeting returns a function that arrives, and waits for the others or for its ctx.
func (b *barrier) meeting(l *Level) func(context.Context) {
	return func(ctx context.Context) {
		b.arrive(l)
		select {
		case <-b.open:
		case <-ctx.Done():
		}
	}
}

// MeasureTogether runs levels at the same time. They start measuring together,
// and each one that has a stop rule keeps up its load until all have finished,
// so that every figure is taken under the load of all.
func (s *Session) MeasureTogether(ctx context.Context, levels []Level) error {
	start, end := newBarrier(levels), newBarrier(levels)
	group, ctx := errgroup.WithContext(ctx)
	for i := range levels {
		group.Go(func() error {
			l := &levels[i]
			spec := *l
			spec.meetToStart, spec.meetToStop = start.meeting(l), end.meeting(l)
			_, err := s.Measure(ctx, spec)
			if err == nil { // an error ends the others' ctx, and with it their wait
				start.arrive(l)
				end.arrive(l)
			}
			return err
		})
	}
	return group.Wait()
}

// MeasurePlan measures the session's plan: as one level, or if its models are
// to be measured together, as one level for each.
func (s *Session) MeasurePlan(ctx context.Context) error {
	if !s.plan.Endpoint.Triton.Together {
		_, err := s.Measure(ctx, Level{Plan: s.plan})
		return err
	}
	var levels []Level
	for i, model := range s.plan.Endpoint.Models {
		levels = append(levels, Level{Index: i, Plan: s.plan})
		levels[i].Plan.Endpoint.Models = []string{model}
	}
	return s.MeasureTogether(ctx, levels)
}
