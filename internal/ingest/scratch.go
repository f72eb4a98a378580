package ingest

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"slices"
)

// scratch is a temporary file with no name, so that a kill leaves nothing.
type scratch struct {
	*os.File
	// named is set where an open file cannot be unlinked, as on Windows.
	named bool
	size  int64
}

func newScratch(dir string) (*scratch, error) {
	f, err := os.CreateTemp(dir, ".airgauge-ingest-*")
	if err != nil {
		return nil, err
	}
	return &scratch{File: f, named: os.Remove(f.Name()) != nil}, nil
}

// add appends r, and returns where it lies.
func (s *scratch) add(r io.Reader) (*io.SectionReader, error) {
	n, err := io.Copy(s.File, r)
	s.size += n
	return io.NewSectionReader(s.File, s.size-n, n), err
}

func (s *scratch) Close() error {
	err := s.File.Close()
	if s.named {
		err = errors.Join(err, os.Remove(s.Name()))
	}
	return err
}

// closers closes its members, the last first.
type closers []func() error

func (c *closers) add(release func() error) { *c = append(*c, release) }

func (c *closers) Close() error {
	for _, release := range slices.Backward(*c) {
		_ = release() // all were only read
	}
	*c = nil
	return nil
}

// closeWith ties f to c and to ctx: closing ends a read at once, even on a pipe.
func (c *closers) closeWith(ctx context.Context, f fs.File) {
	stop := context.AfterFunc(ctx, func() { _ = f.Close() })
	c.add(func() error { stop(); return f.Close() })
}
