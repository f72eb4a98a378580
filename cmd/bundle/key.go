package main

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"airgauge/bundle/manifest"
	"airgauge/internal/exit"
	"airgauge/internal/textfile"
)

const (
	passwordVariable = "AIRGAUGE_KEY_PASSWORD"
	maxKeyFile       = 64 << 10
)

// keyFlags name the secret key of a command that signs.
type keyFlags struct {
	path     string
	password passwordFlags
}

func (k *keyFlags) bind(cmd *cobra.Command) {
	cmd.Flags().StringVar(&k.path, "key", "", "sign with the secret key in `FILE`, from 'bundle keygen'")
	k.password.bind(cmd)
}

func (k *keyFlags) load() (manifest.SecretKey, error) {
	const hint = "pass --key NAME.key; 'bundle keygen NAME' makes one"
	if k.path == "" {
		return manifest.SecretKey{}, exit.Hint(exit.Usagef("a bundle must be signed, and --key is not set"), hint)
	}
	text, err := textfile.ReadFile(k.path, maxKeyFile)
	if err != nil {
		return manifest.SecretKey{}, exit.Hint(exit.Usagef("reading the key: %w", err), hint)
	}
	var password string
	key, err := manifest.ParseSecretKey(text, func() (_ string, err error) {
		password, err = k.password.read("Password for " + k.path)
		return password, err
	})
	if err == nil {
		return key, nil
	}
	if password != strings.TrimSpace(password) { // as Windows' echo leaves it
		err = exit.Hint(err, "the password as given starts or ends with a space, which counts as part of it")
	}
	return manifest.SecretKey{}, exit.Usagef("key %s: %w", k.path, err)
}

// passwordFlags find a key's password: in a file, the environment or a prompt.
type passwordFlags struct {
	file string
	cmd  *cobra.Command
}

func (p *passwordFlags) bind(cmd *cobra.Command) {
	p.cmd = cmd
	cmd.Flags().StringVar(&p.file, "password-file", "",
		"read the key's password from the first line of `FILE` (default: $"+passwordVariable+", else ask)")
}

// read returns the password. On a terminal it asks each prompt, and the answers must agree.
func (p *passwordFlags) read(prompts ...string) (string, error) {
	if p.file != "" {
		text, err := textfile.ReadFile(p.file, maxKeyFile)
		if err != nil {
			return "", exit.Usagef("reading --password-file: %w", err)
		}
		line, _, _ := bytes.Cut(text, []byte("\n"))
		return string(line), nil
	}
	if password := os.Getenv(passwordVariable); password != "" {
		return password, nil
	}
	if !term.IsTerminal(int(os.Stdin.Fd())) {
		return "", exit.Hint(exit.Usagef("a password is needed, and there is no terminal to ask on"),
			"pass --password-file FILE or set $%s", passwordVariable)
	}
	password := ""
	for i, prompt := range prompts {
		answer, err := ask(p.cmd.Context(), prompt)
		if err != nil {
			return "", err
		}
		if i > 0 && answer != password {
			return "", exit.With(exit.Usage, errors.New("the two passwords differ"))
		}
		password = answer
	}
	return password, nil
}

// ask reads a line from the terminal without showing it.
func ask(ctx context.Context, prompt string) (string, error) {
	fd := int(os.Stdin.Fd())
	state, err := term.GetState(fd)
	if err != nil {
		return "", err
	}
	fmt.Fprint(os.Stderr, prompt+": ")
	defer fmt.Fprintln(os.Stderr)
	// Ctrl-C must not leave the terminal without its echo.
	defer func() { _ = term.Restore(fd, state) }()
	return untilDone(ctx, func() (string, error) {
		answer, err := term.ReadPassword(fd)
		return string(answer), err
	})
}

// untilDone returns early if ctx ends, and leaves work to die with the process.
func untilDone[T any](ctx context.Context, work func() (T, error)) (T, error) {
	var value, zero T
	done := make(chan error, 1)
	go func() {
		var err error
		value, err = work()
		done <- err
	}()
	select {
	case err := <-done:
		return value, err
	case <-ctx.Done():
		return zero, ctx.Err()
	}
}
