//go:build linux

// Package gpu samples the local NVIDIA GPUs through NVML.
//
// A driver call can hang or kill its caller, so NVML runs in a helper process:
// the program itself, started again. A fault there costs only the telemetry.
package gpu

import (
	"slices"
	"time"

	"airgauge/internal/result"
)

// Reading is one look at one GPU or MIG instance. Every metric of its kind is
// in either Values or Missing; an instance has only those of memory.
type Reading struct {
	// Time is the wall clock in the helper, just before the driver was asked.
	Time time.Time
	// UUID and Name are empty for a GPU that the driver lists but will not
	// open, or never answers for; all its metrics are then missing.
	UUID, Name string
	// Parent is the UUID of an instance's board. A board's reading follows those of its instances.
	Parent string
	// Index is the board's in NVML, as nvidia-smi shows it. CUDA may number GPUs otherwise.
	Index int
	// Values holds each metric that could be read, in its [Unit].
	Values map[string]float64
	// Missing says why each other metric could not.
	Missing map[string]string
	// Facts is set on a device's first reading.
	Facts *Facts
}

// Facts are the driver's version and the processes that hold a device.
type Facts = result.GPUFacts

// Unit returns the unit of a metric, or "" for an unknown key. A GB is 10^9 bytes.
func Unit(key string) string {
	all := result.GPUSeries()
	if i := slices.IndexFunc(all, func(s result.Series) bool { return s.Key == key }); i >= 0 {
		return all[i].Unit
	}
	return ""
}
