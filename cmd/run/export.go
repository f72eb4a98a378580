package main

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"airgauge/bundle/manifest"
	"airgauge/internal/exit"
	"airgauge/internal/export"
	"airgauge/internal/fence"
	"airgauge/internal/result"
	"airgauge/internal/textfile"
	"airgauge/runner"
)

type exportOptions struct {
	output, aliases, key, passwordFile string
	labels                             []string
	force                              bool
}

func newExportCommand() *cobra.Command {
	var o exportOptions
	cmd := &cobra.Command{
		Use:   "export DIR -o FILE",
		Short: "Write a result in a small form that is fit to leave the network",
		Long: `Write a few kilobytes of JSON that a reviewer can read in full. It holds numbers,
this program's own words, digests and aliases: no prompts, replies, addresses,
paths, headers or server messages. The table of aliases stays on this host.
An export is enough for "run report" and "run compare".`,
		Example: "  run export artifacts -o march.json --key inside.key --keep-label server_version",
		Args:    cobra.ExactArgs(1),
		RunE:    func(cmd *cobra.Command, args []string) error { return o.export(cmd, args[0]) },
	}
	set := cmd.Flags()
	set.StringVarP(&o.output, "output", "o", "", "write the export to `FILE`, or with - to stdout")
	set.BoolVar(&o.force, "force", false, "replace an older export of that name")
	set.StringArrayVar(&o.labels, "keep-label", nil, "let out the label `KEY` and its value, as they are; repeats")
	set.StringVar(&o.aliases, "aliases", "", "keep the alias table in `FILE` (default: ~/.local/state/airgauge/aliases.txt)")
	set.StringVar(&o.key, "key", "", "sign with the secret key in `FILE`, from 'bundle keygen' or minisign")
	set.StringVar(&o.passwordFile, "password-file", "", "read the key's password from the first line of `FILE` (default: $AIRGAUGE_KEY_PASSWORD)")
	return cmd
}

func (o *exportOptions) export(cmd *cobra.Command, dir string) error {
	switch {
	case o.output == "":
		return exit.Hint(exit.Usagef("--output is not set"), "pass -o FILE, or -o - to print the export")
	case o.output == "-" && o.key != "":
		return exit.Usagef("--key needs -o FILE, as the signature is a second file beside it")
	case o.passwordFile != "" && o.key == "":
		return exit.Usagef("--password-file needs --key")
	}
	f, err := fence.Raise(cmd.Context(), nil)
	if err != nil {
		return err
	}
	defer f.Close()
	key, err := o.signingKey()
	if err != nil {
		return err
	}
	folder, err := result.Find(dir)
	if err != nil {
		return err
	}
	summary, err := runner.Summarize(folder)
	if err != nil {
		return err
	}
	text, table, err := export.Make(summary, o.aliases, o.labels)
	if err != nil {
		return err
	}
	if o.output == "-" {
		_, err = cmd.OutOrStdout().Write(text)
	} else {
		err = export.Write(o.output, text, key, o.force)
	}
	if err != nil {
		return err
	}
	fmt.Fprintf(cmd.ErrOrStderr(), "export: %s (%d bytes, verdict %s)\nsha256: %x\n", o.output, len(text), summary.Verdict.Status, sha256.Sum256(text))
	if key != nil {
		fmt.Fprintf(cmd.ErrOrStderr(), "signature: %s%s (key %s)\n", o.output, export.SignatureSuffix, key.ID())
	}
	fmt.Fprintf(cmd.ErrOrStderr(), "aliases: %s (keep this inside)\n", table)
	return nil
}

// signingKey returns nil if no key was named.
func (o *exportOptions) signingKey() (*manifest.SecretKey, error) {
	const maxKeyFile = 64 << 10
	if o.key == "" {
		return nil, nil
	}
	text, err := textfile.ReadFile(o.key, maxKeyFile)
	if err != nil {
		return nil, exit.Usagef("reading --key: %w", err)
	}
	key, err := manifest.ParseSecretKey(text, func() (string, error) {
		if o.passwordFile != "" {
			lines, err := textfile.ReadFile(o.passwordFile, maxKeyFile)
			first, _, _ := strings.Cut(string(lines), "\n")
			return first, err
		}
		if password := os.Getenv("AIRGAUGE_KEY_PASSWORD"); password != "" {
			return password, nil
		}
		return "", errors.New("it needs a password: pass --password-file FILE or set $AIRGAUGE_KEY_PASSWORD")
	})
	if err != nil {
		return nil, exit.Usagef("key %s: %w", o.key, err)
	}
	return &key, nil
}

// exportTrust is the --trust of a command that reads exports.
type exportTrust []string

func (t *exportTrust) bind(cmd *cobra.Command) {
	cmd.Flags().StringArrayVar((*[]string)(t), "trust", nil, "demand that each file is signed by a public key in `FILE|DIR`, or exit with 3; repeats")
}

// load returns nil if no signature is demanded.
func (t exportTrust) load() (*manifest.Trust, error) {
	if len(t) == 0 {
		return nil, nil
	}
	return manifest.LoadTrust(t)
}

// report prints the report of an export.
func (t exportTrust) report(cmd *cobra.Command, path string, o *output) error {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return exit.Usagef("--trust checks an export, and a folder has no signature")
	}
	trust, err := t.load()
	if err != nil {
		return err
	}
	summary, err := export.Open(path, trust, cmd.ErrOrStderr())
	if err != nil {
		return err
	}
	return o.print(cmd, summary)
}
