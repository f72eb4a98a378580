// Package progress tells the user what a run is doing: with a bar on a
// terminal, and with plain lines in a log.
package progress

import (
	"fmt"
	"io"
	"os"
	"sync"
	"sync/atomic"
	"time"

	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"
	"golang.org/x/term"

	"airgauge/runner"
)

const (
	lineEvery = 5 * time.Second
	barSteps  = 1000
)

// Display is safe for concurrent use.
type Display struct {
	out      io.Writer
	terminal bool

	mu       sync.Mutex
	bars     *mpb.Progress // nil between levels
	bar      *mpb.Bar
	label    atomic.Pointer[string]
	lastLine time.Time
}

// New returns a display that writes to out.
func New(out io.Writer) *Display {
	file, ok := out.(*os.File)
	return &Display{out: out, terminal: ok && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"}
}

// Note prints a line, above any bar.
func (d *Display) Note(format string, args ...any) {
	d.mu.Lock()
	defer d.mu.Unlock()
	out := d.out
	if d.bars != nil {
		out = d.bars
	}
	fmt.Fprintf(out, format+"\n", args...)
}

// Update shows a level's state.
func (d *Display) Update(p runner.Progress) {
	d.mu.Lock()
	defer d.mu.Unlock()
	label := describe(p)
	if d.terminal {
		d.draw(p, label)
		return
	}
	if d.lastLine.IsZero() {
		d.lastLine = time.Now()
	}
	if p.Over || time.Since(d.lastLine) >= lineEvery {
		d.lastLine = time.Now()
		fmt.Fprintln(d.out, label)
	}
}

func (d *Display) draw(p runner.Progress, label string) {
	d.label.Store(&label)
	if d.bars == nil {
		d.bars = mpb.New(mpb.WithOutput(d.out), mpb.WithWidth(24), mpb.WithRefreshRate(200*time.Millisecond))
		// With no total given at the start, the bar does not end when a warm-up fills it.
		d.bar = d.bars.AddBar(0, mpb.AppendDecorators(decor.Any(func(decor.Statistics) string { return *d.label.Load() })))
		d.bar.SetTotal(barSteps, false)
	}
	d.bar.SetCurrent(int64(max(0, p.Share) * barSteps))
	if p.Over {
		d.bar.Abort(false)
		d.bars.Wait()
		d.bars = nil
	}
}

func describe(p runner.Progress) string {
	text := "measuring"
	switch {
	case p.Over:
		return fmt.Sprintf("ended: %d requests, %d failed", p.Ended, p.Failed)
	case p.Warmup:
		text = "warming up"
	}
	if p.Share >= 0 {
		text += fmt.Sprintf(" %.0f%%", 100*p.Share)
	}
	return text + fmt.Sprintf(": %d requests, %d failed, %d in flight", p.Ended, p.Failed, p.InFlight)
}
