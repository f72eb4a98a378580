package plan

import "errors"

// MaxLength bounds every length: several times the longest context in use.
const MaxLength = 50_000_000

// Workload says what requests hold.
type Workload struct {
	// Tokenizer is a name in the bundle or a local path; empty picks the only one.
	Tokenizer string `json:"tokenizer,omitempty"`
	// TokenizerFromProfile is set if a bundle named it, so that it is no path.
	TokenizerFromProfile bool `json:"-"`
	// Dataset is a name in the bundle, and InputFile a local path. With neither,
	// prompts are synthetic.
	Dataset   string `json:"dataset,omitempty"`
	InputFile string `json:"input_file,omitempty"`
	// InputLayout and InputColumn say how to read InputFile; empty detects them.
	InputLayout string `json:"input_layout,omitempty"`
	InputColumn string `json:"input_column,omitempty"`

	// Input is the length of synthetic prompts, in tokens.
	Input Normal `json:"input_tokens"`
	// Output is the length to ask for. With a Mean of zero, a row's own length
	// stands, and synthetic prompts get DefaultOutputCap.
	Output Normal `json:"output_tokens"`

	// Seed fixes lengths, order and schedule. Salt, with it, fixes the text;
	// when it is empty, the engine draws one.
	Seed uint64 `json:"random_seed"`
	Salt string `json:"cache_salt"`
}

// DefaultOutputCap bounds replies to synthetic prompts when no length is asked for.
const DefaultOutputCap = 128

// Normal is a normal distribution.
type Normal struct {
	Mean   float64 `json:"mean"`
	Stddev float64 `json:"stddev"`
}

// Synthetic reports whether prompts are made rather than read.
func (w *Workload) Synthetic() bool { return w.Dataset == "" && w.InputFile == "" }

func defaultWorkload() Workload { return Workload{Input: Normal{Mean: 128}} }

func (w *Workload) bind(f *Flags) {
	f.set.StringVar(&w.Tokenizer, "tokenizer", "", "tokenizer's `name` in the bundle, or a local folder or file")
	f.set.StringVar(&w.Dataset, "dataset", "", "`name` of the bundle's dataset to take prompts from")
	f.alias("dataset", "input-dataset", "public-dataset")
	f.set.StringVar(&w.InputFile, "input-file", "", "local `file` to take prompts from")
	f.set.StringVar(&w.InputLayout, "custom-dataset-type", "", "`layout` of --input-file (default: detected)")
	f.set.StringVar(&w.InputColumn, "input-column", "", "`name` of the column or field of --input-file that holds the prompt")
	f.local("input-file", "custom-dataset-type", "input-column")
	f.needs("custom-dataset-type", "input-file")
	f.needs("input-column", "input-file")
	f.set.Float64Var(&w.Input.Mean, "isl", w.Input.Mean, "synthetic prompt length in `tokens`, without special tokens or chat template")
	f.alias("isl", "synthetic-input-tokens-mean", "prompt-input-tokens-mean")
	f.set.Float64Var(&w.Input.Stddev, "isl-stddev", 0, "standard deviation of --isl, in `tokens`")
	f.alias("isl-stddev", "synthetic-input-tokens-stddev", "prompt-input-tokens-stddev")
	f.set.Float64Var(&w.Output.Mean, "osl", 0, "output length to ask for, in `tokens`, with ignore_eos")
	f.alias("osl", "output-tokens-mean", "prompt-output-tokens-mean")
	f.set.Float64Var(&w.Output.Stddev, "osl-stddev", 0, "standard deviation of --osl, in `tokens`")
	f.alias("osl-stddev", "output-tokens-stddev", "prompt-output-tokens-stddev")
	f.set.Uint64Var(&w.Seed, "random-seed", 0, "`seed` for lengths, order and schedule")
	f.set.StringVar(&w.Salt, "cache-salt", "", "`text` that fixes the synthetic prompts; repeat a run's salt to repeat them (default: a fresh one)")
	f.oneOf("dataset", "input-file", "isl")
	f.oneOf("dataset", "input-file", "isl-stddev")
	f.after = append(f.after, func(p *Plan) error {
		if f.set.Changed("osl") {
			return within("osl", p.Workload.Output.Mean, 1, MaxLength)
		}
		return nil
	})
}

func (w *Workload) validate() error {
	if w.Output.Mean == 0 && w.Output.Stddev != 0 {
		return errors.New("--osl-stddev needs --osl")
	}
	return errors.Join(
		within("isl", w.Input.Mean, 1, MaxLength), within("isl-stddev", w.Input.Stddev, 0, MaxLength),
		within("osl", w.Output.Mean, 0, MaxLength), within("osl-stddev", w.Output.Stddev, 0, MaxLength))
}
