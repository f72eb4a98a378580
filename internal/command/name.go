package command

import (
	"os"
	"path/filepath"
)

// installedPrefix sets the programs apart on a PATH, where "bundle" is Ruby's.
const installedPrefix = "airgauge-"

// Name returns what the user called the program: its installed name, or else
// short. Help and shell completions must use that name to work.
func Name(short string) string {
	if filepath.Base(os.Args[0]) == installedPrefix+short {
		return installedPrefix + short
	}
	return short
}
