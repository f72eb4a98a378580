// Package telemetry stores samples of the machine's state beside a run's
// records, and sums them up over each level's measured span.
package telemetry

import (
	"airgauge/gpu"
	"airgauge/internal/clock"
	"airgauge/internal/result"
)

// Collector samples the local GPUs. Start it before the fence is raised.
type Collector struct {
	sampler *gpu.Sampler
	clock   clock.Clock
	note    func(format string, args ...any)
	stored  chan error // nil until Store
}

// Start begins sampling. Whatever goes wrong is noted once and costs only the telemetry.
func Start(c clock.Clock, note func(format string, args ...any)) *Collector {
	sampler, err := gpu.Start(gpu.Options{})
	if err != nil {
		note("no GPU telemetry: %v", err)
	}
	return &Collector{sampler: sampler, clock: c, note: note}
}

// Store writes the samples, those taken so far included, into folder.
func (c *Collector) Store(folder result.Folder, host string) {
	if c.sampler == nil {
		return
	}
	c.stored = make(chan error, 1)
	go func() { c.stored <- c.store(folder, host) }()
}

func (c *Collector) store(folder result.Folder, host string) (err error) {
	var log *result.Log
	for r := range c.sampler.Readings() {
		if log == nil && err == nil {
			log, err = folder.OpenLog(result.TelemetryFile)
		}
		if err == nil {
			_, skew := c.clock.Read()
			err = log.Append(result.Sample{Time: r.Time.UnixNano() - skew, Host: host, UUID: r.UUID, Name: r.Name, Values: r.Values, Missing: r.Missing})
		}
	}
	if log != nil {
		defer log.Close()
	}
	if why := c.sampler.Err(); why != nil && log == nil {
		c.note("no GPU telemetry: %v", why)
	} else if why != nil {
		c.note("GPU telemetry stopped: %v", why)
	}
	return err
}

// Stop takes a last sample and waits until all are stored. It may be called twice.
func (c *Collector) Stop() {
	if c.sampler == nil {
		return
	}
	c.sampler.Stop()
	if c.stored != nil {
		if err := <-c.stored; err != nil {
			c.note("GPU telemetry is incomplete: %v", err)
		}
	}
	c.sampler = nil
}
