//go:build linux

// Package gpu samples the local NVIDIA GPUs through NVML.
//
// A driver call can hang or kill its caller, so NVML runs in a helper process:
// the program itself, started again. A fault there costs only the telemetry.
package gpu

import "time"

// Reading is one look at one GPU. Every metric is in either Values or Missing.
type Reading struct {
	// Time is the wall clock in the helper, just before the driver was asked.
	Time time.Time
	// UUID and Name are empty for a GPU that the driver lists but will not
	// open; all its metrics are then missing.
	UUID, Name string
	// Index is NVML's, as nvidia-smi shows it. CUDA may number GPUs otherwise.
	Index int
	// Values holds each metric that could be read, in its [Unit].
	Values map[string]float64
	// Missing says why each other metric could not.
	Missing map[string]string
}

// Unit returns the unit of a metric, or "" for an unknown key.
//
//	gpu_utilization    %   share of the driver's last period in which a kernel ran
//	gpu_memory_used    GB  10^9 bytes
//	total_gpu_memory   GB
//	gpu_power_usage    W
//	energy_counter     J   since the driver loaded
func Unit(key string) string {
	for _, p := range probes() {
		for _, m := range p.metrics {
			if m.key == key {
				return m.unit
			}
		}
	}
	return ""
}
