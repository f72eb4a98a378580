package dataset

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"

	"airgauge/internal/exit"
	"airgauge/internal/textfile"
)

// maxRowBytes holds a prompt of ten million tokens.
const maxRowBytes = 64 << 20

// maxWarnings bounds the memory and the noise of a file whose keys all differ.
const maxWarnings = 20


// ReadFile reads a user's JSONL file and calls each for every valid, normalised
// row. It stops at the first bad one. Its own errors carry exit.Usage; those of
// each come back unchanged.
func ReadFile(path string, opts Options, each func(Row) error) error {
	f, err := os.Open(path)
	if err != nil {
		return exit.Usagef("dataset: %w", err)
	}
	defer f.Close()
	if info, err := f.Stat(); err == nil && info.IsDir() {
		return exit.Hint(exit.Usagef("dataset %s is a folder", path), "name a JSONL file inside it")
	}
	return Read(f, path, opts, each)
}

// Read is ReadFile for an open file, which messages call name.
func Read(r io.Reader, name string, opts Options, each func(Row) error) error {
	limit := cmp.Or(opts.MaxRowBytes, maxRowBytes)
	lines := bufio.NewScanner(textfile.NewReader(r))
	lines.Buffer(nil, limit+len("\r\n"))
	lines.Split(splitLines)

	number, found, warned := 0, false, map[string]bool{}
	unused := func(key string) {
		if opts.Warn != nil && !warned[key] && len(warned) < maxWarnings {
			warned[key] = true
			opts.Warn(fmt.Sprintf("%s:%d: the key %.60q is not used, here or in later rows", name, number, key))
		}
	}
	for lines.Scan() && lines.Err() == nil { // after a read error, the last line may be cut short
		number++
		line := bytes.TrimSpace(lines.Bytes())
		if len(line) == 0 {
			continue
		}
		rows, err := parseLine(line, number, unused)
		if err != nil {
			return exit.Usagef("%s:%d: %w", name, number, err)
		}
		for _, row := range rows {
			if err := each(row); err != nil {
				return err
			}
		}
		found = true
	}
	switch err := lines.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		return exit.Hint(exit.Usagef("%s:%d: the line is longer than the limit of %d bytes", name, number+1, limit), oneObjectPerLine)
	case err != nil:
		return exit.Usagef("reading %s: %w", name, err)
	case !found:
		return exit.Hint(exit.Usagef("%s has no rows", name), oneObjectPerLine)
	}
	return nil
}

// splitLines ends a line at LF, CRLF or CR, none of which a JSON string can hold.
func splitLines(data []byte, atEOF bool) (advance int, line []byte, err error) {
	end := bytes.IndexByte(data, '\n')
	if end < 0 {
		end = len(data)
	}
	if cr := bytes.IndexByte(data[:end], '\r'); cr >= 0 && cr < end-1 {
		return cr + 1, data[:cr], nil
	}
	if end < len(data) || atEOF && end > 0 {
		return min(end+1, len(data)), data[:end], nil
	}
	return 0, nil, nil
}

// passed marks an error of the caller's, which comes back unchanged.
type passed struct{ error }

// ReadFiles reads files as one dataset.
func ReadFiles(files []File, opts Options, each func(Row) error) error {
	for _, file := range files {
		r, err := file.Open()
		if err != nil {
			return exit.Usagef("%s: %w", file.Name, err)
		}
		err = Read(r, file.Name, opts, each)
		r.Close()
		if err != nil {
			return err
		}
	}
	return nil
}
