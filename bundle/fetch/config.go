// Package fetch downloads files from the Hugging Face Hub, a mirror of it or
// any HTTPS server, into a cache that makes offline builds possible. It and its
// subpackages are the only code in airgauge that reaches the internet.
//
// Start with [ConfigFromEnv] and [New]. Then [Fetcher.Pin] a repository and
// [Snapshot.Get] its files, or call [Fetcher.GetURL].
package fetch

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"airgauge/internal/exit"
	"airgauge/internal/textfile"
)

// DefaultRetries is what [ConfigFromEnv] sets Config.Retries to.
const DefaultRetries = 5

const (
	defaultEndpoint = "https://huggingface.co"
	defaultStall    = time.Minute
	maxTokenBytes   = 64 << 10
)

// Config says where and how to fetch. Only Cache is required.
type Config struct {
	// Endpoint is the Hub's base URL, which may have a path. Credentials in it
	// are sent as basic authentication, in place of Token.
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

// ConfigFromEnv reads the variables and the token file of Hugging Face's own
// tools, and AIRGAUGE_DOWNLOADS for the cache.
func ConfigFromEnv() (Config, error) {
	userCache, _ := os.UserCacheDir() // without one there is no default
	config := Config{
		Endpoint: os.Getenv("HF_ENDPOINT"),
		CAFile:   cmp.Or(os.Getenv("REQUESTS_CA_BUNDLE"), os.Getenv("CURL_CA_BUNDLE")),
		Retries:  DefaultRetries,
		Cache:    cmp.Or(os.Getenv("AIRGAUGE_DOWNLOADS"), within(userCache, "airgauge/downloads")),
		HubCache: cmp.Or(os.Getenv("HF_HUB_CACHE"), os.Getenv("HUGGINGFACE_HUB_CACHE"), within(hubHome(), "hub")),
		Offline:  slices.Contains([]string{"1", "on", "yes", "true"}, strings.ToLower(os.Getenv("HF_HUB_OFFLINE"))),
	}
	if text := os.Getenv("HF_HUB_DOWNLOAD_TIMEOUT"); text != "" {
		seconds, err := strconv.ParseUint(text, 10, 31)
		if err != nil || seconds == 0 {
			return Config{}, exit.Usagef("HF_HUB_DOWNLOAD_TIMEOUT is %q, want a whole number of seconds above 0", text)
		}
		config.Stall = time.Duration(seconds) * time.Second
	}
	var err error
	config.Token, err = tokenFromEnv()
	return config, err
}

func tokenFromEnv() (string, error) {
	for _, name := range []string{"HF_TOKEN", "HUGGING_FACE_HUB_TOKEN"} {
		if token := strings.TrimSpace(os.Getenv(name)); token != "" {
			return token, nil
		}
	}
	path := cmp.Or(os.Getenv("HF_TOKEN_PATH"), within(hubHome(), "token"))
	data, err := textfile.ReadFile(path, maxTokenBytes)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", exit.Hint(exit.Usagef("reading the Hub token: %w", err), "make the file readable, or set HF_TOKEN")
	}
	return strings.TrimSpace(string(data)), nil
}

func hubHome() string {
	home, _ := os.UserHomeDir() // without one there is no default
	cache := cmp.Or(os.Getenv("XDG_CACHE_HOME"), within(home, ".cache"))
	return cmp.Or(os.Getenv("HF_HOME"), within(cache, "huggingface"))
}

// within joins name to dir, and is empty if dir is.
func within(dir, name string) string {
	if dir == "" {
		return ""
	}
	return filepath.Join(dir, name)
}
