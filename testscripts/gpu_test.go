package testscripts

import (
	"github.com/rogpeppe/go-internal/testscript"

	"airgauge/internal/nvmlstub"
)

// nvml SYMBOL... puts a stub NVIDIA driver, less those symbols, where run finds it.
func nvml(ts *testscript.TestScript, args []string) {
	dir := ts.MkAbs(".")
	ts.Check(nvmlstub.Build(dir, args...))
	ts.Setenv("LD_LIBRARY_PATH", dir)
}
