//go:build linux

// Package bind defines every NVML function that go-nvml calls, as a forwarder
// to the driver's library. Import it for that effect.
//
// go-nvml leaves those symbols undefined and relies on lazy binding. Without
// this package a program dies at start under LD_BIND_NOW or -z now, GPU or
// not, and dies at the first call that an old driver lacks. With it, such a
// call returns ERROR_FUNCTION_NOT_FOUND.
package bind

//go:generate sh symbols.sh

// #cgo LDFLAGS: -ldl
import "C"
