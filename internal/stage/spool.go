package stage

import (
	"bufio"
	"io"
	"os"
)

// spool holds staged files end to end in one file that has no name, so that
// not even a kill leaves anything behind. Checks read the spool, not the
// source, so what was checked is what gets signed.
type spool struct {
	file *os.File
	// named is set where an open file cannot be unlinked, as on Windows.
	named bool
}

// newSpool makes its file in dir. The output's folder suits: it must have room
// for data of this size anyway, and the temporary folder is often memory.
func newSpool(dir string) (*spool, error) {
	file, err := os.CreateTemp(dir, ".airgauge-stage-*")
	if err != nil {
		return nil, err
	}
	return &spool{file, os.Remove(file.Name()) != nil}, nil
}

// add stores what fill writes.
func (s *spool) add(fill func(io.Writer) error) (blob, error) {
	start, err := s.file.Seek(0, io.SeekEnd)
	if err != nil {
		return blob{}, err
	}
	w := bufio.NewWriterSize(s.file, 256<<10)
	if err := fill(w); err != nil {
		return blob{}, err
	}
	if err := w.Flush(); err != nil {
		return blob{}, err
	}
	end, err := s.file.Seek(0, io.SeekEnd)
	return blob{s.file, start, end - start}, err
}

func (s *spool) close() {
	_ = s.file.Close() // its content is no longer wanted
	if s.named {
		_ = os.Remove(s.file.Name())
	}
}

// blob is one file in the spool.
type blob struct {
	spool        io.ReaderAt
	offset, size int64
}

func (b blob) open() (io.ReadCloser, error) {
	return io.NopCloser(io.NewSectionReader(b.spool, b.offset, b.size)), nil
}
