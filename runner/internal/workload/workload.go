// Package workload makes the conversations that a level sends. Conversation i
// is a function of the seed, the salt, the level, the phase and i alone.
package workload

import (
	"encoding/json"
	"io/fs"
	"math"
	"math/rand/v2"
	"time"

	"airgauge/internal/draw"
	"airgauge/internal/plan"
	"airgauge/internal/result"
	"airgauge/runner/internal/endpoint"
)

// Position names one conversation of a run.
type Position struct {
	Level int
	Phase result.Phase
	Index int
}

// Conversation is one request or more, each sent after the reply to the last.
type Conversation struct {
	Turns []Turn
}

// Turn is one request of a conversation, without the history before it.
type Turn struct {
	// Messages are the new ones: any system prompt, then the user's.
	Messages []endpoint.Message
	// InputTokens counts their text; nil if there is no tokenizer.
	InputTokens *int
	// SharedTokens of them are meant to repeat an earlier conversation's.
	SharedTokens int
	// OutputTokens is a length to ask for if Exact, and otherwise a cap, or zero.
	OutputTokens int
	Exact        bool
	// At is when a fixed schedule sends the turn, from the schedule's start.
	At *time.Duration
	// Delay is the pause after the previous turn's reply.
	Delay time.Duration
	Extra map[string]json.RawMessage
}

// Workload is safe for concurrent use.
type Workload struct {
	// Conversation makes one conversation.
	Conversation func(Position) (Conversation, error)
	// Len is how many distinct conversations there are; zero for no end.
	Len int
}

// Inputs are what workloads are made from.
type Inputs struct {
	// Text is nil if there is no tokenizer.
	Text *Text
	// Files holds the dataset, at the path Dataset, and its media.
	Files   fs.FS
	Dataset string
}

// New returns the workload of a plan.
func New(p *plan.Plan, in Inputs) (*Workload, error) {
	if p.Workload.Synthetic() {
		return newSynthetic(p, in)
	}
	return newRows(p, in)
}

// shapeRandom decides lengths and order. It leaves out the level and the salt,
// so that every level and every run with one seed does the same amount of work.
func shapeRandom(w *plan.Workload, at Position) *rand.Rand {
	return draw.For(w.Seed, "shape/"+string(at.Phase), at.Index)
}

// textRandom decides the words, which must differ everywhere to stay out of
// the server's prefix cache.
func textRandom(w *plan.Workload, at Position) *rand.Rand {
	return draw.For(draw.Mix(w.Seed, w.Salt), "text/"+string(at.Phase), at.Level, at.Index)
}

// length draws a whole number of at least one.
func length(n plan.Normal, random *rand.Rand) int {
	// The conversion keeps the product from being fused, which rounds otherwise on Arm.
	return int(min(max(1, math.Round(n.Mean+float64(n.Stddev*random.NormFloat64()))), plan.MaxLength))
}
