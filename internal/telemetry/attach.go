package telemetry

import (
	"cmp"
	"slices"

	"airgauge/gpu"
	"airgauge/internal/result"
	"airgauge/internal/stats"
)

const (
	energyCounter = "energy_counter"
	energyUsed    = "energy_consumption"
)

// Attach adds the folder's telemetry to each level, and returns what it finds
// against them.
func Attach(summary *result.Summary, folder result.Folder) ([]result.Reason, error) {
	var devices [][]*result.Sample
	for sample, err := range folder.Samples() {
		if err != nil {
			return nil, err
		}
		if sample.UUID == "" {
			continue
		}
		i := slices.IndexFunc(devices, func(d []*result.Sample) bool { return d[0].UUID == sample.UUID })
		if i < 0 {
			i, devices = len(devices), append(devices, nil)
		}
		devices[i] = append(devices[i], sample)
	}
	for i := range summary.Levels {
		level := &summary.Levels[i]
		level.GPUs, level.Servers = []result.GPU{}, []result.ServerView{}
		// The GPUs of this host say nothing of a server on another.
		if level.Span == nil {
			continue
		}
		joules, whole := 0.0, len(devices) > 0
		for _, samples := range devices {
			device := describe(samples, *level.Span)
			level.GPUs = append(level.GPUs, device)
			used, ok := device.Metrics[energyUsed].Stat("avg")
			joules, whole = joules+used, whole && ok
		}
		if rate, ok := level.Metrics[result.TokenThroughput].Stat("avg"); ok && whole && rate > 0 {
			level.Metrics.Set(result.EnergyPerToken, joules/(rate*level.Span.Seconds()))
		}
	}
	return nil, nil
}

func describe(samples []*result.Sample, span result.Interval) result.GPU {
	first := samples[0]
	device := result.GPU{UUID: first.UUID, Name: first.Name, Host: first.Host, Metrics: result.Metrics{}, Unknown: map[string]string{}}
	values, reasons := map[string][]float64{}, map[string]string{}
	for _, s := range samples {
		for key, value := range s.Values {
			if device.Metrics[key] = nil; span.Holds(s.Time) {
				values[key] = append(values[key], value)
			}
		}
		for key, reason := range s.Missing {
			device.Metrics[key], reasons[key] = nil, reason
		}
	}
	for key := range device.Metrics {
		device.Metrics[key] = result.NewMetric(gpu.Unit(key), stats.Describe(values[key]))
	}
	delete(device.Metrics, energyCounter)
	device.Metrics[energyUsed], reasons[energyUsed] = nil, reasons[energyCounter]
	from, okFrom := counterAt(samples, span.Start)
	if to, okTo := counterAt(samples, span.End); okFrom && okTo && to >= from {
		device.Metrics[energyUsed] = &result.Metric{Unit: "J", Avg: to - from}
	}
	for key, metric := range device.Metrics {
		if metric == nil {
			device.Unknown[key] = cmp.Or(reasons[key], "too few readings fell in the measured span")
		}
	}
	return device
}

// counterAt interpolates the energy counter between the readings around t.
func counterAt(samples []*result.Sample, t int64) (float64, bool) {
	i, _ := slices.BinarySearchFunc(samples, t, func(s *result.Sample, t int64) int { return cmp.Compare(s.Time, t) })
	if i == 0 || i == len(samples) {
		return 0, false
	}
	before, okBefore := samples[i-1].Values[energyCounter]
	after, okAfter := samples[i].Values[energyCounter]
	return before + (after-before)*float64(t-samples[i-1].Time)/float64(samples[i].Time-samples[i-1].Time), okBefore && okAfter
}
