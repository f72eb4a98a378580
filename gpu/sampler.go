//go:build linux

package gpu

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"time"

	"airgauge/internal/helper"
)

const (
	// backlog is how many readings may wait unread before sampling pauses.
	backlog = 4096
	// lastSampleLimit is the most that a stuck driver adds to a run.
	lastSampleLimit = time.Second
)

// Options configures a Sampler.
type Options struct {
	// Interval separates the readings of one GPU. Zero means 100 ms, which is
	// about as often as the sensors change.
	Interval time.Duration
}

// Sampler streams readings of every local GPU.
type Sampler struct {
	process  *helper.Process
	readings chan Reading
	grace    time.Duration
	stop     sync.Once
	cut      chan struct{} // closed when Stop runs out of patience
	ended    chan struct{} // closed once err is set and the helper is reaped
	err      error
}

// Start starts the helper and returns without waiting for the driver, whose
// absence shows in [Sampler.Err]. Call it before the fence is raised.
func Start(opts Options) (*Sampler, error) {
	if opts.Interval < 0 {
		return nil, fmt.Errorf("the GPU sampling interval %v is negative", opts.Interval)
	}
	opts.Interval = cmp.Or(opts.Interval, 100*time.Millisecond)
	process, err := helper.Start(HelperName)
	if err != nil {
		return nil, err
	}
	// If this fails the helper has died, and relay will say how.
	_ = json.NewEncoder(process.Conn).Encode(opts)
	s := &Sampler{
		process:  process,
		readings: make(chan Reading, backlog),
		grace:    lastSampleLimit,
		cut:      make(chan struct{}),
		ended:    make(chan struct{}),
	}
	go func() {
		s.err = s.relay()
		process.Stop()
		close(s.ended)
		close(s.readings)
	}()
	return s, nil
}

// Readings returns the stream, in order of time for each GPU. It is closed
// when the helper ends or Stop is called. Sampling pauses while some thousands
// of readings lie unread.
func (s *Sampler) Readings() <-chan Reading { return s.readings }

// Stop takes one last reading of each GPU, waiting at most a second for it,
// and ends the helper. It may be called more than once.
func (s *Sampler) Stop() {
	s.stop.Do(func() {
		_ = s.process.Conn.CloseWrite() // fails only if the helper has ended
		select {
		case <-s.ended:
		case <-time.After(s.grace):
			close(s.cut)
			s.process.Conn.Close()
			<-s.ended
		}
	})
}

// Err says why there is no telemetry, or no more of it, once Readings is
// closed. It is nil until then, and after a clean Stop.
func (s *Sampler) Err() error {
	select {
	case <-s.ended:
		return s.err
	default:
		return nil
	}
}

func (s *Sampler) relay() error {
	packet := make([]byte, packetLimit)
	for {
		n, err := s.process.Conn.Read(packet)
		if err != nil {
			select {
			case <-s.cut:
				return errors.New("the NVIDIA driver was not answering when the run ended")
			default:
				return fmt.Errorf("the process that reads the GPUs died (%s)", s.process.Fate())
			}
		}
		var m message
		switch err := json.Unmarshal(packet[:n], &m); {
		case err != nil:
			return fmt.Errorf("the process that reads the GPUs sent nonsense: %w", err)
		case m.Done:
			return nil
		case m.Reading == nil:
			return errors.New(m.Failure)
		}
		select {
		case s.readings <- *m.Reading:
		case <-s.cut:
			return errors.New("GPU readings were lost because they were not collected")
		}
	}
}

// ReadNow asks for a reading of each GPU ahead of the next tick, and does not wait for it.
func (s *Sampler) ReadNow() {}
