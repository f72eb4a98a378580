package launch

import (
	"fmt"
	"regexp"
	"strings"
	"time"

	"github.com/spf13/pflag"

	"airgauge/internal/plan"
	"airgauge/internal/result"
)

// Options are the settings of a run that are no part of its plan.
type Options struct {
	Bundle BundleOptions
	// Profile picks one of the bundle's; empty is its default.
	Profile          string
	RequireIsolation bool
	// ArtifactDir gets a new folder for the run.
	ArtifactDir string
}

// Bind adds the options' flags to set.
func (o *Options) Bind(set *pflag.FlagSet) {
	o.Bundle.Bind(set)
	set.StringVar(&o.Profile, "profile", "", "`name` of the bundle's profile to run (default: its default one)")
	set.BoolVar(&o.RequireIsolation, "require-isolation", false, "fail if the kernel will not fence the process off the network")
	set.StringVar(&o.ArtifactDir, "artifact-dir", "artifacts", "`folder` in which to make this run's folder")
}

// newFolder names the run's folder so that a listing reads well and sorts by time.
func (o *Options) newFolder(p *plan.Plan) (result.Folder, error) {
	model := regexp.MustCompile(`[^A-Za-z0-9._-]+`).ReplaceAllString(p.Endpoint.Models[0], "_")
	model = strings.Trim(model[max(0, len(model)-60):], "._-")
	return result.NewFolder(o.ArtifactDir, fmt.Sprintf("%s-%s-%s", time.Now().UTC().Format("20060102T150405Z"), model, p.Endpoint.Type))
}
