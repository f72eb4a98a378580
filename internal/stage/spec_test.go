package stage

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"airgauge/internal/exit"
)

func TestParseTokenizer(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, path := range []string{"org/here/tokenizer.json", "v1.5/own.v2.json", "lr=3/tokenizer.json"} {
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, nil, 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	for arg, want := range map[string]Source{
		"org/Llama-3.1":           {Name: "org/Llama-3.1", Repo: "org/Llama-3.1"},
		"t=org/repo@refs/pr/1":    {Name: "t", Repo: "org/repo", Revision: "refs/pr/1"},
		"org/here":                {Name: "here", Path: "org/here"},
		"org/here@main":           {Name: "org/here", Repo: "org/here", Revision: "main"},
		"org/here/tokenizer.json": {Name: "here", Path: "org/here/tokenizer.json"},
		"v1.5/.":                  {Name: "v1.5", Path: "v1.5/."},
		"v1.5/own.v2.json":        {Name: "own.v2", Path: "v1.5/own.v2.json"},
		"lr=3":                    {Name: "lr=3", Path: "lr=3"},
		"t=lr=3":                  {Name: "t", Path: "lr=3"},
	} {
		if got, err := ParseTokenizer(arg); got != want || err != nil {
			t.Errorf("%s: got %+v, %v; want %+v", arg, got, err, want)
		}
	}
	// None of these may turn into a request to the Hub.
	for _, arg := range []string{"", "t=", "=org/repo", "@", "gpt2", "./gone", "/gone", "~/gone", "a/b/c", "gone/", "org/gone.json", "org/repo@", "file://x"} {
		if got, err := ParseTokenizer(arg); exit.Code(err) != exit.Usage {
			t.Errorf("%q: got %+v, %v", arg, got, err)
		}
	}
}

func TestCheck(t *testing.T) {
	for names, valid := range map[[2]string]bool{
		{"a", "ab"}: true, {"org/a", "org/b"}: true,
		{"a", "a"}: false, {"a", "A"}: false, {"org/a", "org"}: false, {"a", "../b"}: false,
	} {
		if err := (Spec{Tokenizers: []Source{{Name: names[0]}, {Name: names[1]}}}).Check(); (err == nil) != valid {
			t.Errorf("%q: got %v", names, err)
		}
	}
}

func FuzzParseTokenizer(f *testing.F) {
	for _, arg := range []string{"n=org/repo@rev", "@/", "=", "."} {
		f.Add(arg)
	}
	f.Fuzz(func(t *testing.T, arg string) {
		if source, err := ParseTokenizer(arg); err == nil && (source.Path == "") == (source.Repo == "") {
			t.Errorf("%q gave %+v, want a path or a repository", arg, source)
		}
	})
}
