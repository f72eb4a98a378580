package main

import (
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"airgauge/bundle"
	"airgauge/bundle/manifest"
)

// readFlags are shared by the commands that verify a bundle and then describe it.
type readFlags struct {
	trust []string
	json  bool
}

func (f *readFlags) bind(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar(&f.trust, "trust", nil,
		"trust the public key in `FILE|DIR`; repeats (default: $AIRGAUGE_TRUST, else ~/.config/airgauge/trust.d and /etc/airgauge/trust.d)")
	cmd.Flags().BoolVar(&f.json, "json", false, "print JSON")
}

// show verifies the bundle at path, keeping no files, and prints its description.
func show[T fmt.Stringer](cmd *cobra.Command, f readFlags, path string, describe func(*bundle.Bundle) T) error {
	trust, err := manifest.LoadTrust(f.trust)
	if err != nil {
		return err
	}
	b, err := bundle.Open(cmd.Context(), path, bundle.Options{Trust: trust})
	if err != nil {
		return err
	}
	defer b.Close()
	if f.json {
		encoder := json.NewEncoder(cmd.OutOrStdout())
		encoder.SetIndent("", "  ")
		return encoder.Encode(describe(b))
	}
	_, err = io.WriteString(cmd.OutOrStdout(), describe(b).String())
	return err
}

func newVerifyCommand() *cobra.Command {
	var flags readFlags
	cmd := &cobra.Command{
		Use:   "verify FILE",
		Short: "Check a bundle's signature and every file in it",
		Long: `Check a bundle's signature and every file in it, as run does. Nothing is written.

Exit code 3 means that the bundle is refused. The message says which of these it
is: unknown signer, altered, cut short or format too new.`,
		Example: "  bundle verify llama.tar.zst --trust team.pub",
		Args:    cobra.ExactArgs(1),
		RunE:    func(cmd *cobra.Command, args []string) error { return show(cmd, flags, args[0], verificationOf) },
	}
	flags.bind(cmd)
	return cmd
}

type verification struct {
	Verified       bool     `json:"verified"`
	Name           string   `json:"name"`
	Format         int      `json:"format"`
	Digest         string   `json:"digest"`
	Signers        []string `json:"signers"`
	UnknownSigners []string `json:"unknown_signers"`
	FileCount      int      `json:"file_count"`
	Size           int64    `json:"size"` // bytes, unpacked
}

func verificationOf(b *bundle.Bundle) verification {
	m := b.Manifest()
	v := verification{
		Verified: true, Name: m.Name, Format: m.Format, Digest: b.Digest(), FileCount: len(m.Files),
		Signers: b.Signers(), UnknownSigners: append([]string{}, b.UnknownSigners()...),
	}
	for _, f := range m.Files {
		v.Size += f.Size
	}
	return v
}

func (v verification) String() string {
	text := fmt.Sprintf("verified:  %s (format %d)\ndigest:    %s\nsigned by: %s\n", v.Name, v.Format, v.Digest, strings.Join(v.Signers, ", "))
	if len(v.UnknownSigners) > 0 {
		text += fmt.Sprintf("not counted, as their keys are not trusted: %s\n", strings.Join(v.UnknownSigners, ", "))
	}
	return text + fmt.Sprintf("files:     %d, %d bytes unpacked\n", v.FileCount, v.Size)
}
