package launch

import (
	"cmp"
	"context"
	"os"

	"github.com/spf13/pflag"

	"airgauge/bundle"
	"airgauge/bundle/manifest"
)

// BundleVariable stands for --bundle.
const BundleVariable = "AIRGAUGE_BUNDLE"

// BundleOptions name a bundle, and say whose signature admits it.
type BundleOptions struct {
	Path  string
	Trust []string
}

// Bind adds the options' flags to set.
func (o *BundleOptions) Bind(set *pflag.FlagSet) {
	set.StringVar(&o.Path, "bundle", "", "signed bundle `file` (default $"+BundleVariable+")")
	set.StringArrayVar(&o.Trust, "trust", nil, "public key `file`, or folder of them; repeats (default $AIRGAUGE_TRUST, else the trust.d folders)")
}

// File returns the bundle's path; empty if none is named.
func (o *BundleOptions) File() string { return cmp.Or(o.Path, os.Getenv(BundleVariable)) }

// Open verifies the bundle. It fills in opts.Trust.
func (o *BundleOptions) Open(ctx context.Context, opts bundle.Options) (_ *bundle.Bundle, err error) {
	if opts.Trust, err = manifest.LoadTrust(o.Trust); err != nil {
		return nil, err
	}
	return bundle.Open(ctx, o.File(), opts)
}
