package main

import (
	"bytes"
	"fmt"
	"io/fs"
	"os"
	"regexp"
	"strings"
)

type licenceFile struct{ path, text string }

// licenceFiles searches at every depth, because C libraries inside crates bring their own.
func licenceFiles(dir string) (files []licenceFile, err error) {
	named := regexp.MustCompile(`(?i)(^|/)((un)?licen[cs]e|copying|copyright|notice|patents|third_party_licenses)`)
	other := regexp.MustCompile(`\.(go|rs|c|h|py|sh|json|ya?ml|toml)$|(^|/)(testdata|\.github)/`)
	tree := os.DirFS(dir)
	err = fs.WalkDir(tree, ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || !named.MatchString(path) || other.MatchString(path) {
			return err
		}
		text, err := fs.ReadFile(tree, path)
		files = append(files, licenceFile{path, string(text)})
		return err
	})
	return files, err
}

func licences(parts []part) []byte {
	var b bytes.Buffer
	b.WriteString("airgauge-bundle and airgauge-run contain the software below, under these terms.\n")
	for _, p := range parts {
		fmt.Fprintf(&b, "\n%s\n%s %s\n", strings.Repeat("=", 78), p.name, p.version)
		if p.spdx != "" {
			fmt.Fprintf(&b, "Licence: %s\n", p.spdx)
		}
		if p.texts == nil {
			b.WriteString("It comes with no licence file. The standard text of that licence applies.\n")
		}
		for _, file := range p.texts {
			fmt.Fprintf(&b, "\n--- %s\n\n%s\n", file.path, strings.TrimSpace(file.text))
		}
	}
	return b.Bytes()
}
