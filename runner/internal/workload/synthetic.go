package workload

import (
	"airgauge/internal/exit"
	"airgauge/internal/plan"
	"airgauge/runner/internal/endpoint"
)

func newSynthetic(p *plan.Plan, in Inputs) (*Workload, error) {
	w := &p.Workload
	if in.Text == nil {
		return nil, exit.Hint(exit.Usagef("synthetic prompts need a tokenizer"), "give a bundle that holds one with --bundle, or a local one with --tokenizer DIR")
	}
	if p.Load.FixedSchedule {
		return nil, exit.Usagef("--fixed-schedule needs a dataset with timestamps: give --dataset or --input-file")
	}
	return &Workload{Conversation: func(at Position) (Conversation, error) {
		shape := shapeRandom(w, at)
		tokens := length(w.Input, shape)
		text, err := in.Text.Make(tokens, textRandom(w, at))
		turn := Turn{
			Messages:     []endpoint.Message{{Role: endpoint.User, Texts: []string{text}}},
			InputTokens:  &tokens,
			OutputTokens: plan.DefaultOutputCap,
		}
		if w.Output.Mean > 0 {
			turn.OutputTokens, turn.Exact = length(w.Output, shape), true
		}
		return Conversation{Turns: []Turn{turn}}, err
	}}, nil
}
