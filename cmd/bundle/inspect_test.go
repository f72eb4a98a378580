package main

import (
	"strings"
	"testing"

	"airgauge/bundle/manifest"
)

func TestInspectQuotesControlCharacters(t *testing.T) {
	const hostile = "x\x1b[2J\nsigned by: you"
	text := inspection{Assets: []manifest.Asset{{
		Origin: hostile, Revision: hostile, License: hostile,
		Files: []manifest.AssetFile{{Origin: hostile, UpstreamDigest: hostile}},
	}}}.String()
	if strings.Contains(text, "\x1b") || strings.Count(text, `"x\x1b[2J\nsigned by: you"`) != 5 {
		t.Errorf("printed %q", text)
	}
}
