package testscripts

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

func TestCommandReferenceIsCurrent(t *testing.T) {
	bin := build(t)
	for _, program := range []string{"bundle", "run"} {
		want, err := exec.CommandContext(t.Context(), filepath.Join(bin, program), "manual", "markdown").Output()
		if err != nil {
			t.Fatal(err)
		}
		page := "docs/commands/" + program + ".md"
		if got, _ := os.ReadFile("../" + page); !bytes.Equal(got, want) {
			t.Errorf("%s differs from the program's help: run make reference", page)
		}
	}
}
