package result

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
)

// AbandonedFile keeps the records of levels that a resumed run measured again.
const AbandonedFile = "records.abandoned.jsonl"

// Rewind readies the folder of a stopped run for more levels. The records after
// byte keep move to AbandonedFile, and lines that a kill tore are dropped.
func (f Folder) Rewind(keep int64) error {
	for _, name := range []string{RecordsFile, LevelsFile, TelemetryFile, PayloadsFile, AbandonedFile} {
		if err := dropTornLine(f.Path(name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	records, err := os.Open(f.Path(RecordsFile))
	if err != nil {
		return err
	}
	defer records.Close()
	if size, err := records.Seek(0, io.SeekEnd); err != nil || size <= keep {
		return err
	}
	abandoned, err := os.OpenFile(f.Path(AbandonedFile), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o666)
	if err != nil {
		return err
	}
	defer abandoned.Close()
	_, err = io.Copy(abandoned, io.NewSectionReader(records, keep, 1<<62))
	if err := errors.Join(err, abandoned.Sync()); err != nil {
		return err
	}
	return os.Truncate(f.Path(RecordsFile), keep)
}

func dropTornLine(path string) error {
	file, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		return err
	}
	defer file.Close()
	end, err := file.Seek(0, io.SeekEnd)
	for buf := make([]byte, 64<<10); err == nil && end > 0; {
		chunk := buf[:min(end, int64(len(buf)))]
		end -= int64(len(chunk))
		if _, err = file.ReadAt(chunk, end); err == nil && bytes.IndexByte(chunk, '\n') >= 0 {
			return file.Truncate(end + int64(bytes.LastIndexByte(chunk, '\n')) + 1)
		}
	}
	if err != nil {
		return err
	}
	return file.Truncate(0)
}
