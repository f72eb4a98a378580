package bundle

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"

	"airgauge/bundle/manifest"
	"airgauge/internal/exit"
)

// Open verifies the bundle at path in one pass, and keeps the chosen files in
// opts.Store. A refusal's text holds "unknown signer", "altered", "cut short" or
// "format too new", and makes the programs exit with 3.
func Open(ctx context.Context, path string, opts Options) (b *Bundle, err error) {
	if opts.Store == nil {
		opts.Store = noStore{}
	}
	defer func() {
		if err != nil {
			_ = opts.Store.Close()
		}
	}()
	file, err := openFile(path)
	if err != nil {
		return nil, exit.Hint(exit.Usagef("cannot read the bundle: %w", err), "give the path of a .tar.zst file made by 'bundle create'")
	}
	defer file.Close()

	b, err = read(ctx, file, opts)
	switch {
	case err == nil:
		return b, nil
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case exit.Code(err) == exit.Refused:
		return nil, fmt.Errorf("%s is refused: %w", path, err)
	}
	return nil, fmt.Errorf("opening %s: %w", path, err)
}

func openFile(path string) (*os.File, error) {
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		return nil, fmt.Errorf("%s is a folder", path)
	}
	return os.Open(path)
}

// read verifies a bundle's bytes. It closes r, which frees a read that waits on a pipe.
func read(ctx context.Context, r io.ReadCloser, opts Options) (*Bundle, error) {
	a, err := newArchive(ctx, r)
	if err != nil {
		return nil, err
	}
	defer a.decoder.Close()
	defer r.Close()
	defer context.AfterFunc(ctx, func() { _ = r.Close() })()

	b := &Bundle{store: opts.Store}
	sums, next, err := b.readSigned(a, opts.Trust)
	if err != nil {
		return nil, err
	}
	if b.manifest, err = readManifest(a, next, sums); err != nil {
		return nil, err
	}
	if err := readFiles(a, b.manifest, opts); err != nil {
		return nil, err
	}
	if b.files, err = opts.Store.Seal(); err != nil {
		return nil, err
	}
	return b, nil
}

// readManifest reads the manifest, whose header is h, and joins it to the checksum list.
func readManifest(a *archive, h header, list []byte) (*manifest.Manifest, error) {
	sums, err := manifest.ParseSums(list)
	if err != nil {
		return nil, altered("%s: %w", sumsPath, err)
	}
	if err := expect(h, manifest.Path); err != nil {
		return nil, err
	}
	text, err := a.readSmall(h, maxManifest)
	if err != nil {
		return nil, err
	}
	if hashOf(text) != sums[manifest.Path] {
		return nil, wrongHash(manifest.Path)
	}
	delete(sums, manifest.Path)

	m, err := manifest.Parse(text)
	if errors.Is(err, manifest.ErrTooNew) {
		return nil, tooNew(err)
	} else if err != nil {
		return nil, altered("%s: %w", manifest.Path, err)
	}
	for i, f := range m.Files {
		if m.Files[i].SHA256 = sums[f.Path]; sums[f.Path] == "" {
			return nil, altered("%q is in %s but not in %s", f.Path, manifest.Path, sumsPath)
		}
		delete(sums, f.Path)
	}
	if len(sums) > 0 {
		return nil, altered("%.300q is in %s but not in %s", slices.Min(slices.Collect(maps.Keys(sums))), sumsPath, manifest.Path)
	}
	return m, nil
}

// readFiles reads everything after the manifest.
func readFiles(a *archive, m *manifest.Manifest, opts Options) error {
	profiles := map[string][]byte{}
	for _, f := range m.Files {
		name, ok := manifest.ProfileName(f.Path)
		if !ok {
			break
		}
		err := readListed(a, m, f, func(r io.Reader) (err error) {
			profiles[name], err = io.ReadAll(r)
			return err
		})
		if err != nil {
			return err
		}
	}
	kept, total := choose(m, profiles, opts)
	if err := opts.Store.Reserve(total); err != nil {
		return err
	}
	for _, f := range m.Files {
		use := func(r io.Reader) error {
			if !kept[f.Path] {
				return nil
			}
			return opts.Store.Add(f.Path, f.Size, r)
		}
		var err error
		if name, ok := manifest.ProfileName(f.Path); ok {
			err = use(bytes.NewReader(profiles[name]))
		} else {
			err = readListed(a, m, f, use)
		}
		if err != nil {
			return err
		}
	}
	h, err := a.next()
	if err != nil {
		return err
	}
	if h.name != "" {
		return unlisted(h.name)
	}
	return a.finish()
}

// choose returns the paths to keep and their total size.
func choose(m *manifest.Manifest, profiles map[string][]byte, opts Options) (kept map[string]bool, total int64) {
	var keep func(string) bool
	if opts.Select != nil {
		// Copies, so that nothing Select does can reach the store.
		copies := make(map[string][]byte, len(profiles))
		for name, text := range profiles {
			copies[name] = bytes.Clone(text)
		}
		keep = opts.Select(m, copies)
	}
	kept = map[string]bool{}
	for _, f := range m.Files {
		if keep == nil || keep(f.Path) {
			kept[f.Path] = true
			total += f.Size
		}
	}
	return kept, total
}

// readListed reads the next entry, which must be f.
func readListed(a *archive, m *manifest.Manifest, f manifest.File, use func(io.Reader) error) error {
	h, err := a.next()
	if err != nil {
		return err
	}
	if h.name != f.Path && h.name != "" && !slices.ContainsFunc(m.Files, func(f manifest.File) bool { return f.Path == h.name }) {
		return unlisted(h.name)
	}
	if err := expect(h, f.Path); err != nil {
		return err
	}
	if h.size != f.Size {
		return altered("%q has %d bytes, but its signed size is %d", f.Path, h.size, f.Size)
	}
	return a.readFile(f, use)
}

func unlisted(name string) error { return altered("%q is not in the signed list of files", name) }

func expect(h header, name string) error {
	switch h.name {
	case name:
		return nil
	case "":
		return altered("%q is missing", name)
	}
	return altered("%q is missing or out of order: %q is in its place", name, h.name)
}
