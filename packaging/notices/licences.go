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

// addStandardTexts gives each part that has no licence file the standard text of
// every licence that it declares, from a folder of files named by SPDX identifier.
func addStandardTexts(parts []part, standard fs.FS) error {
	for i, p := range parts {
		if p.texts != nil {
			continue
		}
		for _, id := range regexp.MustCompile(`[^ ()]+`).FindAllString(p.spdx, -1) {
			if id == "AND" || id == "OR" || id == "WITH" {
				continue
			}
			text, err := fs.ReadFile(standard, id+".txt")
			if err != nil {
				return fmt.Errorf("%s has no licence file, and there is no standard text of %s: %w", p.name, id, err)
			}
			parts[i].texts = append(parts[i].texts, licenceFile{"the standard text of " + id, string(text)})
		}
		if parts[i].texts == nil {
			return fmt.Errorf("%s has no licence file and declares no licence, so it cannot be shipped", p.name)
		}
	}
	return nil
}

func licences(parts []part) []byte {
	var b bytes.Buffer
	b.WriteString("airgauge-bundle and airgauge-run contain the software below, under these terms.\n")
	for _, p := range parts {
		fmt.Fprintf(&b, "\n%s\n%s %s\n", strings.Repeat("=", 78), p.name, p.version)
		if p.spdx != "" {
			fmt.Fprintf(&b, "Licence: %s\n", p.spdx)
		}
		if p.note != "" {
			fmt.Fprintln(&b, p.note)
		}
		for _, file := range p.texts {
			fmt.Fprintf(&b, "\n--- %s\n\n%s\n", file.path, strings.TrimSpace(file.text))
		}
	}
	return b.Bytes()
}
