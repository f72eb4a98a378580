package launch

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"airgauge/bundle/manifest"
	"airgauge/internal/dataset"
	"airgauge/internal/exit"
	"airgauge/internal/plan"
	"airgauge/internal/result"
	"airgauge/internal/tokenizer"
)

// Local files have no signature, but they are sealed all the same, so that the
// digest in the result is of the very bytes that were used.

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func (in *inputs) addLocalTokenizer(path string) error {
	name := path
	if info, err := os.Stat(path); err == nil && info.IsDir() {
		name = filepath.Join(path, tokenizer.File)
	}
	file, err := os.Open(name)
	if err != nil {
		return exit.Hint(exit.Usagef("tokenizer %s: %w", path, err),
			"name a local folder that holds %s, or give --bundle with one made by: bundle create --tokenizer %s ...", tokenizer.File, path)
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	in.tokenizer, err = in.sealLocal(manifest.KindTokenizer, path, tokenizer.File, info.Size(), file)
	return err
}

func (in *inputs) addLocalDataset(w *plan.Workload, note func(string, ...any)) error {
	var rows bytes.Buffer
	options := dataset.Options{Warn: func(message string) { note("%s", message) }}
	err := dataset.ReadFile(w.InputFile, options, func(row dataset.Row) error { return dataset.Write(&rows, row) })
	if err != nil {
		return err
	}
	in.dataset = "rows.jsonl"
	in.files, err = in.sealLocal(manifest.KindDataset, w.InputFile, in.dataset, int64(rows.Len()), &rows)
	return err
}

// sealLocal seals the one file of an input, under the name as.
func (in *inputs) sealLocal(kind, path, as string, size int64, r io.Reader) (fs.FS, error) {
	store, hash := in.newStore(), sha256.New()
	if err := store.Add(as, size, io.TeeReader(r, hash)); err != nil {
		return nil, fmt.Errorf("%s %s: %w", kind, path, err)
	}
	in.used = append(in.used, result.Input{Kind: kind, Name: path, Digest: fmt.Sprintf("sha256:%x", hash.Sum(nil))})
	return store.Seal()
}
