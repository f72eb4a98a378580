// Package layout says where files stand in an archive.
package layout

import (
	"cmp"
	"strings"
)

// ProfileName returns NAME for the path profiles/NAME.yaml.
func ProfileName(path string) (name string, ok bool) {
	if name, ok = strings.CutPrefix(path, "profiles/"); !ok {
		return "", false
	}
	return strings.CutSuffix(name, ".yaml")
}

// ComparePaths orders files as an archive does: profiles first, then bytewise.
func ComparePaths(a, b string) int {
	rank := func(path string) int {
		if _, ok := ProfileName(path); ok {
			return 0
		}
		return 1
	}
	return cmp.Or(rank(a)-rank(b), strings.Compare(a, b))
}
