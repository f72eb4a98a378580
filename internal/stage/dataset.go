package stage

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"os"

	"airgauge/bundle/manifest"
	"airgauge/internal/dataset"
	"airgauge/internal/exit"
)

// addDataset stages a file's rows in their normal form. Those bytes differ from
// the user's, so the manifest also gets the digest of the file as it was read.
func (s *stager) addDataset(ctx context.Context, source Source) error {
	in, err := os.Open(source.Path)
	if err != nil {
		return exit.Usagef("dataset %s: %w", source.Name, err)
	}
	defer in.Close()
	// Closing ends the read at once, even one that waits on a pipe.
	defer context.AfterFunc(ctx, func() { _ = in.Close() })()

	asset := manifest.Asset{Kind: manifest.KindDataset, Name: source.Name, Origin: baseName(source.Path)}
	file := manifest.AssetFile{Path: "datasets/" + source.Name + ".jsonl"}
	opts := dataset.Options{Warn: func(message string) { s.logf("warning: %s", message) }}
	_, err = s.addFile(&asset, &file, func(w io.Writer) error {
		sum := sha256.New()
		err := dataset.Read(io.TeeReader(in, sum), source.Path, opts, func(row dataset.Row) error {
			asset.Rows++
			return dataset.Write(w, row)
		})
		file.UpstreamDigest = fmt.Sprintf("sha256:%x", sum.Sum(nil))
		return err
	})
	if err != nil {
		return err
	}
	s.assets = append(s.assets, asset)
	s.logf("dataset %s: %s", source.Name, count(asset.Rows, "row"))
	return nil
}
