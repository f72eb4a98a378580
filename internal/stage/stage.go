// Package stage turns a Spec into a signed bundle. It fetches each source,
// checks and normalises it, and only then writes the archive.
package stage

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"airgauge/bundle"
	"airgauge/bundle/fetch"
	"airgauge/bundle/manifest"
	"airgauge/internal/atomicfile"
	"airgauge/internal/exit"
	"airgauge/internal/tokenizer"
)

// Options hold what a build needs besides its Spec. All are required.
type Options struct {
	Output string
	Key    manifest.SecretKey
	// Hub is called only for a source on the Hub.
	Hub func() (fetch.Hub, error)
	// Log receives progress and warnings.
	Log io.Writer
}

// stager gathers the files of one bundle.
type stager struct {
	Options
	spool   *spool
	assets  []manifest.Asset
	entries []bundle.Entry
}

// Create writes the bundle that spec describes and returns its digest. If it
// fails, it leaves no file behind, and an older output stays as it was.
func Create(ctx context.Context, spec Spec, opts Options) (digest string, err error) {
	if err := cmp.Or(spec.Check(), checkOutput(opts.Output, spec)); err != nil {
		return "", err
	}
	s := &stager{Options: opts}
	if s.spool, err = newSpool(filepath.Dir(opts.Output)); err != nil {
		return "", exit.Hint(exit.Usagef("cannot write %s: %w", opts.Output, errors.Unwrap(err)),
			"choose a folder that exists and that you may write to")
	}
	defer s.spool.close()

	// An interrupt surfaces as whatever it happened to break.
	if err := s.gather(ctx, spec); err != nil || ctx.Err() != nil {
		return "", cmp.Or(ctx.Err(), err)
	}
	slices.SortFunc(s.assets, func(a, b manifest.Asset) int {
		return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Name, b.Name))
	})
	return s.write(ctx, manifest.Manifest{Name: spec.name(), Assets: s.assets})
}

// gather takes the local sources first, so that their faults cost no download.
func (s *stager) gather(ctx context.Context, spec Spec) error {
	for _, source := range spec.Datasets {
		if err := s.addDataset(ctx, source); err != nil {
			return err
		}
	}
	localFirst := func(a, b Source) int { return cmp.Compare(a.Repo, b.Repo) }
	for _, source := range slices.SortedStableFunc(slices.Values(spec.Tokenizers), localFirst) {
		if err := cmp.Or(s.addTokenizer(ctx, source), ctx.Err()); err != nil {
			return err
		}
	}
	return nil
}

// addFile stages what fill writes as a file of asset. fill may complete file.
func (s *stager) addFile(asset *manifest.Asset, file *manifest.AssetFile, fill func(io.Writer) error) (blob, error) {
	b, err := s.spool.add(fill)
	if err != nil {
		return blob{}, err
	}
	asset.Files = append(asset.Files, *file)
	s.entries = append(s.entries, bundle.Entry{Path: file.Path, Open: b.open})
	return b, nil
}

func (s *stager) write(ctx context.Context, m manifest.Manifest) (digest string, err error) {
	out, err := atomicfile.Create(s.Output, 0o666)
	if err != nil {
		return "", err
	}
	defer out.Abort()
	if digest, err = bundle.Write(ctx, out, m, s.entries, s.Key); err != nil {
		return "", err
	}
	return digest, out.Commit()
}

// checkOutput refuses to replace anything but an ordinary file that is no input.
func checkOutput(output string, spec Spec) error {
	old, err := os.Stat(output)
	if err != nil {
		return nil //nolint:nilerr // there is nothing to replace; making the spool tests the folder
	}
	if !old.Mode().IsRegular() {
		return exit.Hint(exit.Usagef("the output %s is not a regular file", output), "give a file's name, such as llama.tar.zst")
	}
	for _, source := range slices.Concat(spec.Tokenizers, spec.Datasets) {
		paths := []string{source.Path}
		if source.Path != "" {
			for _, name := range slices.Concat([]string{tokenizer.File}, companions(), licenses()) {
				paths = append(paths, filepath.Join(source.Path, name))
			}
		}
		if err := Protect(output, paths...); err != nil {
			return err
		}
	}
	return nil
}

// Protect refuses an output that would replace one of the inputs.
func Protect(output string, inputs ...string) error {
	old, _ := os.Stat(output)
	for _, input := range inputs {
		if info, err := os.Stat(input); err == nil && os.SameFile(old, info) {
			return exit.Hint(exit.Usagef("the output would replace the input %s", input), "choose another name after -o")
		}
	}
	return nil
}

func (s *stager) logf(format string, args ...any) { fmt.Fprintf(s.Log, format+"\n", args...) }

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
