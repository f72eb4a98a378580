package telemetry

import (
	"strconv"

	"airgauge/internal/result"
)

func (c *Collector) readLocal(host string, local bool) {
	names, _ := localChoice(c.plan.GPUs)
	for r := range c.sampler.Readings() {
		o := result.Origin{Source: result.FromNVML, Host: host, UUID: r.UUID, Name: r.Name, Index: strconv.Itoa(r.Index)}
		if _, skew := c.clock.Read(); local && picked(names, o) {
			c.sink.add(result.Sample{Time: r.Time.UnixNano() - skew, Origin: o, Values: r.Values, Missing: r.Missing})
		}
	}
	if why := c.sampler.Err(); why != nil {
		c.note("no GPU telemetry: %v", why)
	}
}
