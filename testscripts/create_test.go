package testscripts

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"airgauge/internal/hubtest"
	"airgauge/internal/tokenizer/tokenizertest"
)

// TestHubScripts runs the scripts in hub/, each against a Hub of its own.
func TestHubScripts(t *testing.T) {
	bin := build(t)
	bert, err := os.ReadFile(filepath.Join(tokenizertest.Dir(t), tokenizertest.BERT))
	if err != nil {
		t.Fatal(err)
	}
	files := map[string]string{
		"tokenizer.json": string(bert), "tokenizer_config.json": "{}", "chat_template.jinja": "{{ messages }}",
		"LICENSE": "terms", "model.safetensors": "weights", "tokenization_own.py": "code",
	}
	repos := map[string]hubtest.Repo{
		"org/open":    {Files: files, Large: []string{"tokenizer.json"}, License: "mit"},
		"org/gated":   {Files: files, Gated: true},
		"org/private": {Files: files, Private: true},
		"org/bare":    {Files: files, NoAPI: true, NoHeaders: true},
		"org/altered": {Files: files, Body: hubtest.Alter},
		"org/stalls":  {Files: files, Body: hubtest.Stall},
		"org/broken":  {Files: map[string]string{"tokenizer.json": "{}"}},
		"org/old":     {Files: map[string]string{"tokenizer.model": "pieces"}},
	}
	cmds := commands()
	// requests prints the path of each request so far.
	cmds["requests"] = func(ts *testscript.TestScript, _ bool, _ []string) {
		for _, r := range ts.Value("hub").(*hubtest.Hub).Requests() {
			fmt.Fprintln(ts.Stdout(), r.Path)
		}
	}
	testscript.Run(t, testscript.Params{
		Dir:                 "hub",
		RequireExplicitExec: true,
		Cmds:                cmds,
		Setup: func(env *testscript.Env) error {
			hub := hubtest.Start(t, repos)
			env.Values["hub"] = hub
			env.Setenv("HF_ENDPOINT", hub.URL)
			env.Setenv("HOME", env.WorkDir)
			env.Setenv("PATH", bin+string(os.PathListSeparator)+env.Getenv("PATH"))
			env.Setenv("GORACE", "atexit_sleep_ms=0")
			env.Setenv("TOKEN", hubtest.Token)
			env.Setenv("COMMIT", hubtest.Commit)
			return nil
		},
	})
}
