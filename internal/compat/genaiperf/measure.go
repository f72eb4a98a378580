package genaiperf

import (
	"context"
	"errors"
	"io"
	"os"
	"slices"

	"airgauge/internal/compat/perfanalyzer"
	"airgauge/internal/launch"
	"airgauge/internal/plan"
)

// measure is profile, analyze and the older form.
func (j *job) measure(ctx context.Context) error {
	var o launch.Options
	p, extra, command, err := j.plan(readAssets(ctx, &o.Bundle))
	if err != nil {
		return err
	}
	// The current Model Analyzer names a subcommand, yet reads the older files.
	forAnalyzer := extra.CSVFile != ""
	if o.ArtifactDir = j.get("--artifact-dir"); j.command != analyze {
		o.ArtifactDir = string(j.levelFolder(&p))
	}
	// Model Analyzer calls this hundreds of times, and deletes what it knows of.
	keeps := !forAnalyzer || j.asks("--artifact-dir")
	if kept := os.Getenv(perfanalyzer.ArtifactVariable); !keeps && kept != "" {
		o.ArtifactDir, keeps = kept, true
	} else if !keeps {
		scratch, remove, err := perfanalyzer.Scratch()
		if err != nil {
			return err
		}
		defer remove()
		o.ArtifactDir = scratch
	}
	if j.on("--enable-checkpointing") {
		if err := useCheckpoint(&o, j.get("--checkpoint-dir"), &p, command); err != nil {
			return err
		}
	}

	// The bundle's default profile does not apply.
	l, err := launch.Open(ctx, o, func(string, []byte) (plan.Plan, error) { return p, nil }, command, j.stderr)
	if err != nil {
		return err
	}
	defer l.Close()
	measurements, err := j.drive(ctx, l, extra)
	summary, finishErr := l.Finish()
	if summary == nil {
		return errors.Join(err, finishErr)
	}
	if keeps {
		j.note("airgauge's own results: %s", l.Folder())
	}
	if err == nil {
		err = launch.Outcome(ctx, summary, false)
	}
	if forAnalyzer && err != nil {
		return errors.Join(err, finishErr) // files left in its folder could pass for the next measurement's
	}
	err = errors.Join(err, finishErr, j.export(l.Folder(), summary, forAnalyzer || j.command == olderForm))
	if forAnalyzer && err == nil {
		err = extra.WriteCSV(measurements)
	}
	return err
}

// plan also returns the flags after "--", and the command of run's that says the rest.
func (j *job) plan(a assets) (p plan.Plan, extra passed, command []string, err error) {
	if extra, err = j.parsePassed(); err != nil {
		return p, extra, nil, err
	}
	n, err := j.translate(a)
	if err == nil {
		p, err = n.Plan()
	}
	if err == nil {
		err = extra.apply(&p)
	}
	return p, extra, slices.Concat([]string{"run", "profile"}, n.Args()), err
}

func (j *job) drive(ctx context.Context, l *launch.Launch, extra passed) ([]perfanalyzer.Measurement, error) {
	if !extra.windows {
		return nil, l.Study(ctx)
	}
	profiler := perfanalyzer.Profiler{Options: extra.Options, Session: l.Session, Stdout: io.Discard, Stderr: j.stderr}
	if extra.Verbosity > 0 || j.on("--verbose") {
		profiler.Stdout = j.stdout
	}
	return profiler.Run(ctx)
}
