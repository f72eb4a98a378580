package launch

import (
	"context"
	"crypto/rand"
	"time"

	"airgauge/internal/exit"
	"airgauge/internal/plan"
	"airgauge/internal/result"
	"airgauge/internal/study"
	"airgauge/runner"
)

// Study measures every level of the plan that the run does not hold yet.
func (l *Launch) Study(ctx context.Context) error {
	p, done := l.Plan(), l.Measured()
	if p.Endpoint.Triton.Together {
		if l.options.Resume != "" {
			return exit.Usagef("--resume does not apply to --together, whose levels run at once: start the run again")
		}
		return l.MeasurePlan(ctx)
	}
	if p.Shard.Split() {
		l.Display.Note("shard %d/%d: these figures are this host's share; 'run merge' gives the whole", p.Shard.Index, p.Shard.Count)
	}
	salt := p.Workload.Salt
	if l.options.Resume != "" {
		l.Display.Note("resuming %s, with %d finished levels", l.Folder(), len(done))
		// The server may have cached the prompts of the level that was cut short.
		salt += "+" + rand.Text()[:8]
	}
	forecast := study.Forecast(&p, done, idlePace(l.Server()))
	if forecast != "" {
		l.Display.Note("to come: %s", forecast)
	}
	for next, more := study.Next(&p, done); more && ctx.Err() == nil; next, more = study.Next(&p, done) {
		if next.Study, next.Workload.Salt = (plan.Study{}), salt; forecast != "" {
			l.Display.Note("level %d: %s", len(done), study.DescribeLevel(&p, &next))
		}
		level, err := l.Measure(ctx, runner.Level{Index: len(done), Plan: next})
		if err != nil {
			return err
		}
		done, salt = append(done, level), p.Workload.Salt
	}
	return nil
}

func idlePace(server result.Server) study.Pace {
	if len(server.Preflight) == 0 {
		return study.Pace{}
	}
	probe := server.Preflight[0]
	return study.Pace{FirstToken: time.Duration(probe.FirstToken), PerToken: time.Duration(probe.PerToken)}
}
