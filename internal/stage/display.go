package stage

import (
	"fmt"
	"io"
	"os"
	"sync"
	"time"

	"github.com/vbauerster/mpb/v8"
	"github.com/vbauerster/mpb/v8/decor"
	"golang.org/x/term"
)

const lineEvery = 5 * time.Second

// Display shows a build's progress: downloads as bars on a terminal, and as
// plain lines in a log. It is a fetch.Observer, and safe for concurrent use.
type Display struct {
	out      io.Writer
	terminal bool

	mu     sync.Mutex
	bars   *mpb.Progress // nil while nothing downloads
	active int
}

// NewDisplay returns a display that writes to out.
func NewDisplay(out io.Writer) *Display {
	file, ok := out.(*os.File)
	return &Display{out: out, terminal: ok && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"}
}

// Note prints a line, above any bars.
func (d *Display) Note(format string, args ...any) {
	d.mu.Lock()
	defer d.mu.Unlock()
	out := d.out
	if d.bars != nil {
		out = d.bars
	}
	fmt.Fprintf(out, format+"\n", args...)
}

// Start shows one download.
func (d *Display) Start(name string, done, total int64) (advance func(int), end func()) {
	if done > 0 {
		d.Note("%s: resuming at %s", name, share(done, total))
	}
	if d.terminal {
		return d.startBar(name, done, total)
	}
	last := time.Now()
	advance = func(n int) {
		if done += int64(n); time.Since(last) >= lineEvery {
			last = time.Now()
			d.Note("%s: %s", name, share(done, total))
		}
	}
	return advance, func() { d.Note("%s: received %s", name, share(done, total)) }
}

func (d *Display) startBar(name string, done, total int64) (advance func(int), end func()) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.active++; d.bars == nil {
		d.bars = mpb.New(mpb.WithOutput(d.out), mpb.WithWidth(24), mpb.WithRefreshRate(200*time.Millisecond))
	}
	// With no total given at the start, only Abort ends the bar.
	bar := d.bars.AddBar(0, mpb.AppendDecorators(decor.Any(func(s decor.Statistics) string { return share(s.Current, total) + "  " + name })))
	if total > 0 {
		bar.SetTotal(total, false)
	}
	bar.SetCurrent(done)
	return bar.IncrBy, func() {
		d.mu.Lock()
		defer d.mu.Unlock()
		bar.Abort(true)
		if d.active--; d.active == 0 {
			d.bars.Wait()
			d.bars = nil
		}
	}
}

func share(done, total int64) string {
	if total < 0 || done == total {
		return size(done)
	}
	return size(done) + " of " + size(total)
}

func size(bytes int64) string {
	if bytes < 1024 {
		return count(int(bytes), "byte")
	}
	return fmt.Sprintf("% .1f", decor.SizeB1024(bytes))
}
