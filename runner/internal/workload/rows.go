package workload

import (
	"cmp"
	"fmt"
	"io"

	"airgauge/internal/dataset"
	"airgauge/internal/exit"
	"airgauge/internal/plan"
	"airgauge/internal/result"
	"airgauge/runner/internal/endpoint"
)

// newRows sends a dataset's rows in order, over and over.
func newRows(p *plan.Plan, in Inputs) (*Workload, error) {
	w := &p.Workload
	index, err := openIndex(in)
	if err != nil {
		return nil, err
	}
	return &Workload{Len: index.Len(), Conversation: func(at Position) (Conversation, error) {
		n := at.Index % index.Len()
		if at.Phase == result.Warmup {
			n = index.Len() - 1 - n // from the far end, to keep measured rows out of the cache
		}
		row, err := index.Row(n)
		if err != nil {
			return Conversation{}, err
		}
		if row.Text == "" || row.SessionID != "" || len(row.Texts)+len(row.Images)+len(row.Audios) > 0 || p.Load.FixedSchedule {
			return Conversation{}, exit.Usagef("row %d of the dataset cannot be sent: only single text prompts with no schedule are supported", n+1)
		}
		turn := Turn{OutputTokens: row.OutputLength, Extra: row.Extra}
		if w.Output.Mean > 0 {
			turn.OutputTokens = length(w.Output, shapeRandom(w, at))
		}
		turn.Exact = turn.OutputTokens > 0
		if row.System != "" {
			turn.Messages = append(turn.Messages, endpoint.Message{Role: endpoint.System, Texts: []string{row.System}})
		}
		turn.Messages = append(turn.Messages, endpoint.Message{Role: cmp.Or(row.Role, endpoint.User), Texts: []string{row.Text}})
		if in.Text != nil {
			turn.InputTokens = new(in.Text.Count(row.System) + in.Text.Count(row.Text))
			if at.Index >= index.Len() {
				turn.SharedTokens = *turn.InputTokens
			}
		}
		return Conversation{Turns: []Turn{turn}}, nil
	}}, nil
}

// openIndex leaves the file open: it lives as long as Files does.
func openIndex(in Inputs) (*dataset.Index, error) {
	file, err := in.Files.Open(in.Dataset)
	if err != nil {
		return nil, err
	}
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	data, ok := file.(io.ReaderAt)
	if !ok {
		return nil, fmt.Errorf("%s cannot be read out of order", in.Dataset)
	}
	return dataset.NewIndex(data, info.Size())
}
