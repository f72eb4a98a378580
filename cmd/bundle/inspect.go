package main

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"text/tabwriter"
	"unicode"

	"github.com/spf13/cobra"

	"airgauge/bundle"
	"airgauge/bundle/manifest"
)

func newInspectCommand() *cobra.Command {
	var flags readFlags
	cmd := &cobra.Command{
		Use:     "inspect FILE",
		Short:   "Verify a bundle, then list what it holds and where that came from",
		Example: "  bundle inspect llama.tar.zst --trust team.pub\n  bundle inspect llama.tar.zst --json",
		Args:    cobra.ExactArgs(1),
		RunE:    func(cmd *cobra.Command, args []string) error { return show(cmd, flags, args[0], inspectionOf) },
	}
	flags.bind(cmd)
	return cmd
}

type inspection struct {
	verification
	DefaultProfile string           `json:"default_profile,omitempty"`
	Assets         []manifest.Asset `json:"assets"`
	Files          []inspectedFile  `json:"files"`
}

type inspectedFile struct {
	Path   string `json:"path"`
	Size   int64  `json:"size"`
	SHA256 string `json:"sha256"`
}

func inspectionOf(b *bundle.Bundle) inspection {
	m := b.Manifest()
	in := inspection{verificationOf(b), m.DefaultProfile, append([]manifest.Asset{}, m.Assets...), []inspectedFile{}}
	for _, f := range m.Files {
		in.Files = append(in.Files, inspectedFile(f))
	}
	return in
}

func (in inspection) String() string {
	var out strings.Builder
	out.WriteString(in.verification.String())
	if in.DefaultProfile != "" {
		fmt.Fprintf(&out, "default profile: %s\n", in.DefaultProfile)
	}
	for _, a := range in.Assets {
		fmt.Fprintf(&out, "\n%s %s\n  origin:   %s\n  revision: %s\n  licence:  %s\n", a.Kind, a.Name, stated(a.Origin), stated(a.Revision), stated(a.License))
		if a.Kind == manifest.KindDataset {
			fmt.Fprintf(&out, "  rows:     %d\n", a.Rows)
		}
		for _, f := range a.Files {
			fmt.Fprintf(&out, "  file:     %s\n", f.Path)
			if f.Origin != "" {
				fmt.Fprintf(&out, "    from:     %s\n", stated(f.Origin))
			}
			if f.UpstreamDigest != "" {
				fmt.Fprintf(&out, "    upstream: %s\n", stated(f.UpstreamDigest))
			}
		}
	}
	table := tabwriter.NewWriter(&out, 0, 0, 2, ' ', 0)
	fmt.Fprint(table, "\nSHA-256\tBYTES\tFILE\n")
	for _, f := range in.Files {
		fmt.Fprintf(table, "%s\t%d\t%s\n", f.SHA256, f.Size, f.Path)
	}
	_ = table.Flush() // a strings.Builder cannot fail
	return out.String()
}

// stated makes a manifest's free text safe for a terminal. Names and paths are
// printable already, or the bundle is refused.
func stated(text string) string {
	if strings.ContainsFunc(text, func(r rune) bool { return !unicode.IsGraphic(r) }) {
		return strconv.Quote(text)
	}
	return cmp.Or(text, "not stated")
}
