package stage

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"

	"airgauge/bundle/manifest"
	"airgauge/internal/exit"
	"airgauge/internal/tokenizer"
)

// Spec says what goes into a bundle.
type Spec struct {
	// Name defaults to that of an asset. It never comes from the output's name,
	// which must not change the bytes.
	Name       string
	Tokenizers []Source
	Datasets   []Source
}

// Source is one asset: its name in the bundle, and either a local Path or a
// Hub Repo with an optional Revision.
type Source struct {
	Name           string
	Path           string
	Repo, Revision string
}

// ParseTokenizer reads [NAME=]ORG/REPO[@REV], [NAME=]FOLDER or [NAME=]FILE. A
// path that exists wins over a repository of that name.
func ParseTokenizer(arg string) (Source, error) {
	name, from, err := splitName("--tokenizer", arg)
	if err != nil {
		return Source{}, err
	}
	info, err := os.Stat(from)
	if err == nil {
		return Source{Name: cmp.Or(name, tokenizerName(from, info.IsDir())), Path: from}, nil
	}
	repo, revision, pinned := strings.Cut(from, "@")
	if strings.Count(repo, "/") != 1 || strings.ContainsAny(from[:1], "./~") || strings.HasSuffix(repo, "/") || path.Ext(repo) == ".json" {
		return Source{}, exit.Hint(exit.Usagef("tokenizer %s: %w", from, errors.Unwrap(err)),
			"give a folder, a file, or a Hub repository as ORG/REPO, such as openai-community/gpt2")
	}
	if pinned && revision == "" {
		return Source{}, exit.Hint(exit.Usagef("tokenizer %s: the revision is empty", from), "give a branch, a tag or a commit after the @")
	}
	return Source{Name: cmp.Or(name, repo), Repo: repo, Revision: revision}, nil
}

// ParseDataset reads [NAME=]FILE.
func ParseDataset(arg string) (Source, error) {
	name, from, err := splitName("--dataset", arg)
	if err != nil {
		return Source{}, err
	}
	info, err := os.Stat(from)
	cause := errors.Unwrap(err)
	if err == nil && info.IsDir() {
		cause = errors.New("it is a folder")
	}
	if cause != nil {
		return Source{}, exit.Hint(exit.Usagef("dataset %s: %w", from, cause), "give the path of a JSONL file")
	}
	return Source{Name: cmp.Or(name, stem(from)), Path: from}, nil
}

func splitName(flag, arg string) (name, from string, err error) {
	if strings.Contains(arg, "://") { // not shown, as it may hold a password
		return "", "", exit.Hint(exit.Usagef("%s does not take a URL", flag),
			"download the file first; for a tokenizer on the Hub, give ORG/REPO")
	}
	name, from, named := strings.Cut(arg, "=")
	if _, err := os.Stat(arg); err == nil || !named {
		name, from, named = "", arg, false
	}
	if from == "" || named && name == "" {
		return "", "", exit.Usagef("%s %q is not of the form [NAME=]SOURCE", flag, arg)
	}
	return name, from, nil
}

func tokenizerName(from string, isFolder bool) string {
	switch {
	case isFolder:
		return baseName(from)
	case filepath.Base(from) == tokenizer.File:
		return baseName(filepath.Dir(from))
	}
	return stem(from)
}

// baseName is all that a bundle records of a local path.
func baseName(path string) string {
	if abs, err := filepath.Abs(path); err == nil {
		path = abs
	}
	return filepath.Base(path)
}

func stem(path string) string {
	return strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
}

// name returns the bundle's name, whatever the order of the assets.
func (s Spec) name() string {
	sources := s.Tokenizers
	if len(sources) == 0 {
		sources = s.Datasets
	}
	first := sources[0].Name
	for _, source := range sources {
		first = min(first, source.Name)
	}
	return cmp.Or(s.Name, path.Base(first))
}

// Check finds the mistakes that need no file read and no download.
func (s Spec) Check() error {
	if len(s.Tokenizers)+len(s.Datasets) == 0 {
		return exit.Hint(exit.Usagef("nothing to bundle"), "give at least one --tokenizer or --dataset")
	}
	if err := cmp.Or(checkNames("tokenizer", s.Tokenizers), checkNames("dataset", s.Datasets)); err != nil {
		return err
	}
	_, err := (&manifest.Manifest{Format: manifest.Version, Name: s.name()}).Encode()
	return exit.Hint(exit.With(exit.Usage, err), "choose another with --name")
}

func checkNames(kind string, sources []Source) error {
	for i, source := range sources {
		err := manifest.ValidName(source.Name)
		for _, earlier := range sources[:i] {
			// Each becomes a path, perhaps on a disk that ignores case.
			a, b := strings.ToLower(earlier.Name)+"/", strings.ToLower(source.Name)+"/"
			if strings.HasPrefix(a, b) || strings.HasPrefix(b, a) {
				err = fmt.Errorf("names %q and %q clash", earlier.Name, source.Name)
			}
		}
		if err != nil {
			return exit.Hint(exit.Usagef("%s %w", kind, err), "choose a name with --%s NAME=SOURCE", kind)
		}
	}
	return nil
}
