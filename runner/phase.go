package runner

import (
	"context"
	"runtime"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"airgauge/internal/draw"
	"airgauge/internal/exit"
	"airgauge/internal/plan"
	"airgauge/internal/result"
	"airgauge/runner/internal/endpoint"
	"airgauge/runner/internal/workload"
)

// Jobs are made ahead of the sender, within both of these bounds.
const (
	aheadJobs  = 2048
	aheadBytes = 32 << 20
)

// phase is the warm-up or the measured part of a level: a supply of jobs.
type phase struct {
	name result.Phase
	// requests and conversations are quotas, and duration is how long the phase
	// is meant to last. Zero is none.
	requests, conversations int
	duration                time.Duration
	endless                 bool // something other than a quota ends it

	jobs chan *job
	// ready is closed once there are jobs for the first burst.
	ready      chan struct{}
	stopMaking func()

	began         atomic.Int64
	ended, failed atomic.Int64
	conversed     atomic.Int64
}

// job is a conversation whose first request is ready to send.
type job struct {
	workload.Conversation
	at    workload.Position
	model string
	url   int
	first []byte
}

func (l *level) phases() (warmup, measured *phase) {
	load := &l.plan.Load
	warmup = &phase{name: result.Warmup, requests: load.WarmupRequests, duration: load.WarmupDuration, endless: load.WarmupDuration > 0}
	measured = &phase{name: result.Measure, requests: load.Requests, conversations: load.Conversations, duration: load.Duration, endless: l.stop != nil}
	switch {
	case load.FixedSchedule: // a trace is played once
		if measured.conversations == 0 || measured.conversations > l.workload.Len {
			measured.conversations = l.workload.Len
		}
	case !measured.wanted():
		measured.requests = load.DefaultRequests()
	}
	warmup.stopMaking, measured.stopMaking = func() {}, func() {}
	if n, rows := max(measured.requests, measured.conversations), l.workload.Len; rows > 0 && n > rows {
		l.env.Note("the dataset has %d prompts for %d requests, so %.0f%% are repeats, which a prefix cache answers sooner", rows, n, 100*float64(n-rows)/float64(n))
	} else if rows > 0 && n > 0 && n+warmup.requests > rows {
		l.env.Note("the dataset has %d prompts, so the warm-up uses %d that are then measured, which a prefix cache answers sooner", rows, min(n, n+warmup.requests-rows))
	} else if rows > 0 && n == 0 {
		l.env.Note("the dataset has %d prompts; any request after those is a repeat, which a prefix cache answers sooner", rows)
	}
	return warmup, measured
}

func (p *phase) wanted() bool { return p.requests > 0 || p.conversations > 0 || p.endless }

// startMaking makes the first job itself, so that a workload that the endpoint
// cannot carry fails before anything is sent.
func (p *phase) startMaking(l *level) error {
	if !p.wanted() {
		return nil
	}
	first, err := l.makeJob(p.name, 0)
	if err != nil {
		return err
	}
	p.jobs = make(chan *job, min(max(2, aheadBytes/(2*len(first.first)+1)), aheadJobs))
	p.ready = make(chan struct{})
	ctx, cancel := context.WithCancel(l.calls)
	done := make(chan struct{})
	p.stopMaking = func() { cancel(); <-done }
	go func() {
		defer close(done)
		if err := p.make(ctx, l, first); err != nil {
			l.abort(err)
		}
	}()
	return nil
}

func (p *phase) make(ctx context.Context, l *level, next *job) (err error) {
	defer close(p.jobs)
	ready := sync.OnceFunc(func() { close(p.ready) })
	defer ready()
	burst := min(max(l.plan.Load.Slots(), int(l.plan.Load.Rate/10), 1), cap(p.jobs))

	for made, requests := 0, 0; ; {
		if p.requests > 0 {
			next.Turns = next.Turns[:min(len(next.Turns), p.requests-requests)]
		}
		made, requests = made+1, requests+len(next.Turns)
		select {
		case p.jobs <- next:
		case <-ctx.Done():
			return nil
		}
		if made >= burst {
			ready()
			l.poller.Tend()
			runtime.Gosched() // senders come first
		}
		if requests == p.requests || made == p.conversations {
			return nil
		}
		if next, err = l.makeJob(p.name, made); err != nil {
			return err
		}
	}
}

func (l *level) makeJob(phase result.Phase, index int) (*job, error) {
	j := &job{at: workload.Position{Level: l.index, Phase: phase, Index: index}}
	models := l.plan.Endpoint.Models
	// URLs change once for each round of models, so that every model meets every URL.
	j.model, j.url = models[index%len(models)], index/len(models)%len(l.callers)
	if l.plan.Endpoint.ModelSelection == plan.Random {
		j.model = models[draw.For(l.plan.Workload.Seed, "model/"+string(phase), index).IntN(len(models))]
	}
	var err error
	if j.Conversation, err = l.workload.Conversation(j.at); err == nil {
		j.first, err = l.encode(j, 0, j.Turns[0].Messages)
	}
	return j, err
}

// encode words one turn of a job. messages are the history and the turn's own.
func (l *level) encode(j *job, turn int, messages []endpoint.Message) ([]byte, error) {
	t := &j.Turns[turn]
	wire, err := l.callers[j.url].Encode(&endpoint.Request{
		ID: l.requestID(j, turn), Model: j.model, Messages: messages, OutputTokens: t.OutputTokens, Exact: t.Exact, Extra: t.Extra,
	})
	if err != nil {
		return nil, exit.Usagef("request %d cannot be sent to a %s endpoint: %w", j.at.Index+1, l.plan.Endpoint.Type, err)
	}
	return wire, nil
}

func (l *level) requestID(j *job, turn int) string {
	id := l.id + "-" + strconv.Itoa(l.index) + "-" + string(j.at.Phase[:1]) + strconv.Itoa(j.at.Index)
	if turn > 0 {
		id += "-" + strconv.Itoa(turn)
	}
	return id
}
