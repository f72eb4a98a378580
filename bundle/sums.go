package bundle

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"strings"

	"airgauge/bundle/manifest"
)

const hexDigits = 2 * sha256.Size

// formatSums returns the checksum list of files, as sha256sum prints it.
func formatSums(files []manifest.File) []byte {
	var list []byte
	for _, f := range files {
		list = fmt.Appendf(list, "%s  %s\n", f.SHA256, f.Path)
	}
	return list
}

// parseSums reads a checksum list into a map from path to SHA-256 in hex. It
// leaves the paths for the manifest to judge, as they depend on its format.
func parseSums(list []byte) (map[string]string, error) {
	sums := map[string]string{}
	for line := range bytes.Lines(list) {
		text, whole := strings.CutSuffix(string(line), "\n")
		sum, path, _ := strings.Cut(text, "  ")
		if !whole || path == "" || len(sum) != hexDigits || strings.Trim(sum, "0123456789abcdef") != "" {
			return nil, fmt.Errorf("line %d is not a SHA-256, two spaces and a path", len(sums)+1)
		}
		if _, repeated := sums[path]; repeated {
			return nil, fmt.Errorf("%.300q is listed twice", path)
		}
		sums[path] = sum
	}
	return sums, nil
}
