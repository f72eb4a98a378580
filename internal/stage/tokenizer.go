package stage

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"airgauge/bundle/manifest"
	"airgauge/internal/exit"
	"airgauge/internal/tokenizer"
)

// maxTokenizerBytes limits each file of a tokenizer.
const maxTokenizerBytes = 256 << 20

// companions are taken with tokenizer.json where they exist. Nothing is taken
// that is not named here or in licenses, which keeps weights and code out.
func companions() []string {
	return []string{
		"added_tokens.json", "chat_template.jinja", "chat_template.json", "config.json",
		"special_tokens_map.json", "tokenizer_config.json",
	}
}

func licenses() []string {
	return []string{
		"LICENCE", "LICENSE", "LICENSE-MODEL", "LICENSE.md", "LICENSE.txt",
		"NOTICE", "NOTICE.md", "NOTICE.txt", "USE_POLICY.md",
	}
}

// origin is a place that holds a tokenizer's files.
type origin struct {
	// files is nil where the place cannot be listed; then each name is tried.
	files []string
	// copy returns the upstream digest that it checked, if any.
	copy func(w io.Writer, name string) (digest string, err error)
}

func (s *stager) addTokenizer(ctx context.Context, source Source) error {
	asset := manifest.Asset{Kind: manifest.KindTokenizer, Name: source.Name}
	add := s.addLocalTokenizer
	if source.Repo != "" {
		add = s.addHubTokenizer
	}
	if err := add(ctx, source, &asset); err != nil {
		return fmt.Errorf("tokenizer %s: %w", cmp.Or(source.Repo, source.Path), err)
	}
	s.assets = append(s.assets, asset)
	return nil
}

func (s *stager) addHubTokenizer(ctx context.Context, source Source, asset *manifest.Asset) error {
	hub, err := s.Hub()
	if err != nil {
		return err
	}
	s.logf("tokenizer %s: fetching from the Hub", source.Name)
	snapshot, err := hub.Pin(ctx, source.Repo, source.Revision)
	if err != nil {
		return err
	}
	err = s.takeTokenizer(asset, origin{snapshot.Files, func(w io.Writer, name string) (string, error) {
		return snapshot.Download(ctx, w, name, maxTokenizerBytes)
	}})
	if err != nil {
		return err
	}
	asset.Origin, asset.Revision, asset.License = snapshot.Origin, snapshot.Commit, snapshot.License
	if asset.Revision == "" {
		s.logf("warning: tokenizer %s: the server named no commit, so the revision is not pinned", source.Name)
	} else {
		s.logf("tokenizer %s: pinned to commit %s", source.Name, asset.Revision)
	}
	for _, file := range asset.Files {
		if file.UpstreamDigest == "" {
			s.logf("warning: %s is unchecked: the server gave no digest for it", file.Path)
		}
	}
	return nil
}

func (s *stager) addLocalTokenizer(_ context.Context, source Source, asset *manifest.Asset) error {
	asset.Origin = baseName(source.Path)
	info, err := os.Stat(source.Path)
	if err != nil {
		return exit.With(exit.Usage, err)
	}
	if !info.IsDir() {
		return s.takeTokenizer(asset, origin{[]string{tokenizer.File}, func(w io.Writer, _ string) (string, error) {
			return "", copyFile(w, source.Path)
		}})
	}
	entries, err := os.ReadDir(source.Path)
	if err != nil {
		return exit.With(exit.Usage, err)
	}
	files := []string{}
	for _, entry := range entries {
		if !entry.IsDir() {
			files = append(files, entry.Name())
		}
	}
	return s.takeTokenizer(asset, origin{files, func(w io.Writer, name string) (string, error) {
		return "", copyFile(w, filepath.Join(source.Path, name))
	}})
}

// copyFile follows links, of which a Hugging Face cache is made.
func copyFile(w io.Writer, path string) error {
	f, err := os.Open(path)
	if err != nil {
		return exit.With(exit.Usage, err)
	}
	defer f.Close()
	size, err := io.Copy(w, io.LimitReader(f, maxTokenizerBytes+1))
	if size > maxTokenizerBytes {
		return exit.Usagef("%s is larger than the limit of %d MiB for a tokenizer's file", path, maxTokenizerBytes>>20)
	}
	return err
}

// takeTokenizer stages tokenizer.json, proves that it loads, and then stages
// the files that go with it.
func (s *stager) takeTokenizer(asset *manifest.Asset, from origin) error {
	take := func(dir, name string) (blob, error) {
		file := manifest.AssetFile{Path: path.Join(dir, asset.Name, name)}
		return s.addFile(asset, &file, func(w io.Writer) (err error) {
			file.UpstreamDigest, err = from.copy(w, name)
			return err
		})
	}
	listed := from.files != nil
	if listed && !slices.Contains(from.files, tokenizer.File) {
		return noTokenizerFile(from.files)
	}
	config, err := take("tokenizers", tokenizer.File)
	if !listed && errors.Is(err, fs.ErrNotExist) {
		return exit.Hint(err, "check the repository's name and revision, and that it has a %s", tokenizer.File)
	}
	if err != nil {
		return err
	}
	loaded, err := tokenizer.Load(folder{tokenizer.File: config})
	if err != nil {
		return exit.Hint(exit.With(exit.Usage, err), "give the model's %s, as Hugging Face's tokenizers library writes it", tokenizer.File)
	}
	vocabulary := loaded.VocabSize()
	loaded.Close()

	for _, name := range slices.Concat(companions(), licenses()) {
		if listed && !slices.Contains(from.files, name) {
			continue
		}
		dir := "tokenizers"
		if slices.Contains(licenses(), name) {
			dir = "licenses/tokenizers"
		}
		if _, err := take(dir, name); err != nil && (listed || !errors.Is(err, fs.ErrNotExist)) {
			return err
		}
	}
	s.logf("tokenizer %s: %s, %s", asset.Name, count(vocabulary, "token"), count(len(asset.Files), "file"))
	return nil
}

func noTokenizerFile(files []string) error {
	others := slices.DeleteFunc([]string{"merges.txt", "spiece.model", "tekken.json", "tiktoken.model", "tokenizer.model", "vocab.json", "vocab.txt"},
		func(name string) bool { return !slices.Contains(files, name) })
	if len(others) == 0 {
		return exit.Hint(exit.Usagef("it has no %s", tokenizer.File), "name the folder or repository of the original model, not of a GGUF file or an adapter")
	}
	return exit.Hint(exit.Usagef("it has no %s, only %s", tokenizer.File, strings.Join(others, " and ")),
		`convert it with Python's transformers, then bundle the folder: AutoTokenizer.from_pretrained("SOURCE").save_pretrained("FOLDER")`)
}
