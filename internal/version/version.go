// Package version names this build.
package version

// Release is the version of both programs.
const Release = "0.1.0"

// commit is set by the linker.
var commit string

// String returns the release and, where the build recorded it, the commit.
func String() string {
	if commit == "" {
		return Release
	}
	return Release + " (commit " + commit + ")"
}
