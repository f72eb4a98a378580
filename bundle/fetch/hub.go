// Package fetch downloads files from the Hugging Face Hub or a mirror of it.
// It is the only code in airgauge that reaches the internet.
//
// Start with [HubFromEnv], then [Hub.Pin] a repository and [Snapshot.Download]
// its files.
package fetch

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"airgauge/internal/exit"
	"airgauge/internal/textfile"
)

const (
	defaultEndpoint = "https://huggingface.co"
	defaultStall    = time.Minute
	maxTokenBytes   = 64 << 10
)

// Hub says where and how to fetch. The zero value is the public Hub, anonymously.
type Hub struct {
	// Endpoint is the base URL, which may have a path. Credentials in it are
	// sent as basic authentication, in place of Token.
	Endpoint string
	// Token goes only to Endpoint's exact scheme, host and port.
	Token string
	// Stall is how long the server may stay silent. Zero means a minute.
	Stall time.Duration
}

// HubFromEnv reads the variables and the token file of Hugging Face's own tools.
func HubFromEnv() (Hub, error) {
	hub := Hub{Endpoint: os.Getenv("HF_ENDPOINT")}
	if text := os.Getenv("HF_HUB_DOWNLOAD_TIMEOUT"); text != "" {
		seconds, err := strconv.ParseUint(text, 10, 31)
		if err != nil || seconds == 0 {
			return Hub{}, exit.Usagef("HF_HUB_DOWNLOAD_TIMEOUT is %q, want a whole number of seconds above 0", text)
		}
		hub.Stall = time.Duration(seconds) * time.Second
	}
	var err error
	hub.Token, err = tokenFromEnv()
	return hub, err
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
