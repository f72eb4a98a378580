// Package testscripts drives the real binaries with one script for each
// behaviour. The scripts are the *.txtar files beside this one.
//
// A script finds bundle and run on its PATH, an empty $HOME, and the files of
// real tokenizers at $BERT (quick to load) and $LLAMA3. commands_test.go lists
// the commands added to testscript's own.
package testscripts

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"airgauge/internal/tokenizer/tokenizertest"
)

func TestScripts(t *testing.T) {
	bin, tokenizers := build(t), tokenizertest.Dir(t)
	testscript.Run(t, testscript.Params{
		Dir:                 ".",
		RequireExplicitExec: true,
		Cmds:                commands(),
		Setup: func(env *testscript.Env) error {
			home := filepath.Join(env.WorkDir, ".home")
			env.Setenv("HOME", home)
			env.Setenv("PATH", bin+string(os.PathListSeparator)+env.Getenv("PATH"))
			env.Setenv("TOKENIZERS", tokenizers)
			env.Setenv("BERT", filepath.Join(tokenizers, tokenizertest.BERT))
			env.Setenv("LLAMA3", filepath.Join(tokenizers, tokenizertest.Llama3))
			// Stops the race detector from sleeping for a second at each exit.
			env.Setenv("GORACE", "atexit_sleep_ms=0")
			// No script may reach the real Hub by accident.
			env.Setenv("HF_ENDPOINT", "http://127.0.0.1:1")
			return os.Mkdir(home, 0o700)
		},
	})
}

// build compiles both programs, with the race detector if this test has it.
func build(t *testing.T) string {
	bin := t.TempDir()
	args := []string{"build", "-trimpath", "-ldflags=-w", "-o", bin}
	if info, ok := debug.ReadBuildInfo(); ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		args = append(args, "-race")
	}
	args = append(args, "../cmd/bundle", "../cmd/run")
	if out, err := exec.CommandContext(t.Context(), "go", args...).CombinedOutput(); err != nil {
		t.Fatalf("building the programs: %v\n%s", err, out)
	}
	return bin
}
