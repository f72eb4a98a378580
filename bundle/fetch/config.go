// Package fetch downloads files from the Hugging Face Hub, a mirror of it or
// any HTTPS server, into a cache that makes offline builds possible. The run
// program holds none of it.
//
// Start with [New]. Then [Fetcher.Pin] a repository and [Snapshot.Get] its
// files, or call [Fetcher.GetURL].
package fetch

import (
	"time"
)

const (
	defaultEndpoint = "https://huggingface.co"
	defaultStall    = time.Minute
)

// Config says where and how to fetch. Only Cache is required.
type Config struct {
	// Endpoint is the Hub's base URL, which may have a path; empty is huggingface.co.
	// Credentials in it are sent as basic authentication, in place of Token.
	Endpoint string
	// Token goes only to Endpoint's exact scheme, host and port.
	Token string
	// CAFile holds PEM certificates to trust besides the system's.
	CAFile string
	// Stall is how long a server may stay silent. Zero means a minute.
	Stall time.Duration
	// Retries is how often a request that may yet succeed is repeated.
	Retries int

	// Cache is the folder that downloads are kept in. Processes may share it.
	Cache string
	// HubCache is the cache of Hugging Face's own tools. It is only read.
	HubCache string
	// Offline forbids every request, so that files come from the two caches.
	Offline bool

	// Observer, if set, is told of downloads and waits.
	Observer Observer
}

// Observer is called from several goroutines at once.
type Observer interface {
	// Start announces a download that has done bytes already. total is -1 if
	// unknown. advance gets the size of each piece, and end is called once.
	Start(name string, done, total int64) (advance func(n int), end func())
	// Note reports a retry or a doubt, as one line.
	Note(format string, args ...any)
}

type silent struct{}

func (silent) Start(string, int64, int64) (func(int), func()) { return func(int) {}, func() {} }
func (silent) Note(string, ...any)                            {}
