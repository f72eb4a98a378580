package report

import (
	"maps"
	"slices"

	"airgauge/internal/report/page"
)

func (d *document) machines() page.Section {
	t := page.Table{Columns: []string{"Load", "GPU", "Metric", "avg"}}
	for i := range d.Levels {
		for _, g := range d.Levels[i].GPUs {
			for _, key := range slices.Sorted(maps.Keys(g.Metrics)) {
				t.Add(page.Text(d.levelName(&d.Levels[i])), page.Text(g.Name), page.Text(key), page.Figure(g.Metrics[key].Stat("avg")))
			}
		}
	}
	return page.Section{Title: "GPUs", Tables: []page.Table{t}}
}
