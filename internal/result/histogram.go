package result

import (
	"slices"

	"airgauge/internal/stats"
)

// Histograms maps a latency metric's key to the histogram of its values, in
// milliseconds. A metric with no values has no entry.
type Histograms map[string]*stats.Histogram

// HistogramKeys returns the metrics that have a histogram.
func HistogramKeys() []string {
	return []string{TimeToFirstToken, InterTokenLatency, InterChunkLatency, RequestLatency}
}

// Add counts a value, if key is one of HistogramKeys.
func (h Histograms) Add(key string, value float64) {
	if !slices.Contains(HistogramKeys(), key) {
		return
	}
	if h[key] == nil {
		h[key] = &stats.Histogram{}
	}
	h[key].Add(value)
}

// Merge adds the counts of other, such as a repeat's, and leaves other as it is.
func (h Histograms) Merge(other Histograms) {
	for key, from := range other {
		if h[key] == nil {
			h[key] = &stats.Histogram{}
		}
		h[key].Merge(from)
	}
}
