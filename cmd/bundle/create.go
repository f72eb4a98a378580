package main

import (
	"cmp"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"airgauge/bundle/fetch"
	"airgauge/internal/exit"
	"airgauge/internal/stage"
)

type createOptions struct {
	output, name         string
	tokenizers, datasets []string
	stall                time.Duration
	key                  keyFlags
}

func newCreateCommand() *cobra.Command {
	var o createOptions
	cmd := &cobra.Command{
		Use:   "create -o FILE --key KEY [--tokenizer SOURCE]... [--dataset FILE]...",
		Short: "Fetch, check and sign tokenizers and datasets into one archive",
		Long: `Fetch, check and sign tokenizers and datasets into one archive, and print its digest.

Every tokenizer is loaded and every row is checked here, so that nothing fails
after the transfer. The same inputs and key give the same bytes. A failure
leaves no output, and leaves an older file of that name whole.

For the Hugging Face Hub, HF_TOKEN opens gated and private repositories, and
HF_ENDPOINT names a mirror.`,
		Example: `  bundle create -o llama.tar.zst --key team.key \
      --tokenizer meta-llama/Llama-3.1-8B-Instruct --dataset mine=./prompts.jsonl`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return o.run(cmd) },
	}
	flags := cmd.Flags()
	flags.StringVarP(&o.output, "output", "o", "", "write the bundle to `FILE`")
	flags.StringVar(&o.name, "name", "", "the bundle's `NAME` (default: that of a tokenizer, else of a dataset)")
	flags.StringArrayVar(&o.tokenizers, "tokenizer", nil, "add `[NAME=]SOURCE`: ORG/REPO[@REV] on the Hub, a folder or a file (repeats)")
	flags.StringArrayVar(&o.datasets, "dataset", nil, "add the JSONL file `[NAME=]FILE` (repeats)")
	flags.DurationVar(&o.stall, "stall-timeout", 0, "give up on a Hub that is silent this long (default: $HF_HUB_DOWNLOAD_TIMEOUT seconds, else 1m)")
	o.key.bind(cmd)
	return cmd
}

func (o *createOptions) run(cmd *cobra.Command) error {
	if o.output == "" || o.output == "-" {
		return exit.Hint(exit.Usagef("no output file"), "name one, as in -o llama.tar.zst")
	}
	if cmd.Flags().Changed("stall-timeout") && o.stall <= 0 {
		return exit.Usagef("--stall-timeout is %v, want a time above 0, such as 10m", o.stall)
	}
	// Mistakes in the flags come before any prompt for a password.
	spec, err := o.spec()
	if err := cmp.Or(err, stage.Protect(o.output, o.key.path, o.key.password.file)); err != nil {
		return err
	}
	key, err := o.key.load()
	if err != nil {
		return err
	}
	digest, err := stage.Create(cmd.Context(), spec, stage.Options{Output: o.output, Key: key, Hub: o.hub, Log: cmd.ErrOrStderr()})
	if err != nil {
		return err
	}
	fmt.Fprintf(cmd.ErrOrStderr(), "wrote %s\n", o.output)
	_, err = fmt.Fprintln(cmd.OutOrStdout(), digest)
	return err
}

func (o *createOptions) spec() (stage.Spec, error) {
	spec := stage.Spec{Name: o.name}
	for _, arg := range o.tokenizers {
		source, err := stage.ParseTokenizer(arg)
		if err != nil {
			return spec, err
		}
		spec.Tokenizers = append(spec.Tokenizers, source)
	}
	for _, arg := range o.datasets {
		source, err := stage.ParseDataset(arg)
		if err != nil {
			return spec, err
		}
		spec.Datasets = append(spec.Datasets, source)
	}
	return spec, spec.Check()
}

func (o *createOptions) hub() (fetch.Hub, error) {
	hub, err := fetch.HubFromEnv()
	hub.Stall = cmp.Or(o.stall, hub.Stall)
	return hub, err
}
