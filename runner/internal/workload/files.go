package workload

import (
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"path"
	"strings"
)

// isFile tells a row's media files from its URLs.
func isFile(ref string) bool { return strings.HasPrefix(ref, "media/") }

// inlineMedia turns the files among refs into data URIs. kind is "image" or "audio".
func inlineMedia(files fs.FS, refs []string, kind string) ([]string, error) {
	var uris []string
	for _, ref := range refs {
		if isFile(ref) {
			mediaType, data, err := readMedia(files, ref, kind, maxMediaBytes)
			if err != nil {
				return nil, err
			}
			ref = dataURI(mediaType, data)
		}
		uris = append(uris, ref)
	}
	return uris, nil
}

// sniffBytes is all that it takes to tell a file's type.
const sniffBytes = 512

// readMedia returns a file's type and at most limit bytes of it.
func readMedia(files fs.FS, name, kind string, limit int64) (mediaType string, data []byte, err error) {
	file, err := files.Open(name)
	if err != nil {
		return "", nil, fmt.Errorf("the %s file %.200q is not among the dataset's files", kind, name)
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return "", nil, err
	}
	if info.Size() > maxMediaBytes {
		return "", nil, fmt.Errorf("the %s file %.200q is larger than %d MiB", kind, name, maxMediaBytes>>20)
	}
	data = make([]byte, min(limit, info.Size()))
	if _, err := io.ReadFull(file, data); err != nil {
		return "", nil, fmt.Errorf("reading %.200q: %w", name, err)
	}
	// The content decides where it can. MP3 without a tag, for one, has no signature.
	sniffed := strings.Replace(http.DetectContentType(data), "audio/wave", "audio/wav", 1)
	named := map[string]string{
		".mp3": "audio/mpeg", ".flac": "audio/flac", ".ogg": "audio/ogg", ".opus": "audio/ogg", ".m4a": "audio/mp4", ".aac": "audio/aac",
		".tif": "image/tiff", ".tiff": "image/tiff", ".avif": "image/avif", ".heic": "image/heic",
	}[strings.ToLower(path.Ext(name))]
	for _, mediaType := range []string{sniffed, named} {
		if strings.HasPrefix(mediaType, kind+"/") {
			return mediaType, data, nil
		}
	}
	return "", nil, fmt.Errorf("%.200q is no %s file of a known type", name, kind)
}
