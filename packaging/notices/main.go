// Command notices writes the SBOM and the third-party licences of built programs.
// It is started by `make dist`, and is no part of the product.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// part is a piece of other people's software inside the programs.
type part struct {
	name, version, purl string
	spdx                string // "" where the licence was not recognised
	sha256              string
	texts               []licenceFile
	note                string // who holds the copyright, where the texts do not say
}

func main() {
	target := flag.String("target", "", "Rust target of the programs")
	crate := flag.String("crate", "", "folder of the tokenizer crate")
	gcc := flag.String("gcc", "", "version of the libgcc that is linked in")
	out := flag.String("out", "", "folder to write to")
	flag.Parse()
	if err := write(*out, *crate, *target, *gcc, flag.Args()); err != nil {
		fmt.Fprintln(os.Stderr, "notices:", err)
		os.Exit(1)
	}
}

func write(out, crate, target, gcc string, programs []string) error {
	modules, goErr := goModules(programs)
	crates, rustErr := rustCrates(crate, target)
	sysroot, sysrootErr := output("rustc", "--print", "sysroot")
	rustDocs := filepath.Join(sysroot, "share/doc/rust")
	rustNotices, noticesErr := os.ReadFile(filepath.Join(rustDocs, "COPYRIGHT-library.html"))
	if err := errors.Join(goErr, rustErr, sysrootErr, noticesErr); err != nil {
		return err
	}
	// libstdc++ is not linked: dist.sh puts an empty archive in its place.
	libgcc := part{
		name: "libgcc", version: gcc, purl: "pkg:generic/libgcc@" + gcc,
		spdx: "GPL-3.0-or-later WITH GCC-exception-3.1", note: "Copyright Free Software Foundation, Inc.",
	}
	parts := slices.Concat(modules, crates, []part{libgcc})
	slices.SortFunc(parts, func(a, b part) int { return strings.Compare(a.purl, b.purl) })
	if err := addStandardTexts(parts, os.DirFS(filepath.Join(rustDocs, "licenses"))); err != nil {
		return err
	}
	bom, err := sbom(parts)
	if err != nil {
		return err
	}
	return errors.Join(
		os.WriteFile(filepath.Join(out, "sbom.cdx.json"), bom, 0o644),
		os.WriteFile(filepath.Join(out, "THIRD-PARTY-LICENSES.txt"), licences(parts), 0o644),
		os.WriteFile(filepath.Join(out, rustNoticesFile), rustNotices, 0o644),
	)
}

// output returns what a program prints.
func output(program string, args ...string) (string, error) {
	cmd := exec.Command(program, args...)
	cmd.Stderr = os.Stderr
	out, err := cmd.Output()
	if err != nil {
		return "", fmt.Errorf("%s: %w", cmd, err)
	}
	return strings.TrimSpace(string(out)), nil
}
