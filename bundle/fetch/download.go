package fetch

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha1"
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"strings"

	"airgauge/internal/exit"
)

const (
	sha1Digits   = 2 * sha1.Size
	sha256Digits = 2 * sha256.Size

	gitPrefix    = "git-sha1:"
	sha256Prefix = "sha256:"

	// maxGitBytes bounds what is held in memory. The Hub keeps only files of up
	// to 10 MiB in git itself.
	maxGitBytes = 256 << 20
)

// Download writes the named file, of at most limit bytes, to w. It returns the
// upstream digest that the bytes matched, as sha256:HEX or git-sha1:HEX, or ""
// if the server offered none. After an error, discard what w received. The
// error for a file that is not there matches fs.ErrNotExist.
func (s *Snapshot) Download(ctx context.Context, w io.Writer, name string, limit int64) (digest string, err error) {
	if !fs.ValidPath(name) {
		return "", exit.Usagef("%q is not a path within a repository", name)
	}
	digest = s.digests[name]
	var commit string
	hop := func(reply *http.Response) {
		claimed := reply.Header.Get("X-Repo-Commit")
		commit = cmp.Or(commit, claimed)
		digest = cmp.Or(digest, parseDigest(reply.Header.Get("X-Linked-Etag")))
		// A CDN's ETag can look like a SHA-256 without being one.
		if reply.StatusCode == http.StatusOK && (claimed != "" || s.client.isEndpoint(reply.Request.URL)) {
			digest = cmp.Or(digest, parseDigest(reply.Header.Get("ETag")))
		}
	}
	path := "/" + s.repo + "/resolve/" + s.at() + "/" + (&url.URL{Path: name}).EscapedPath()
	err = s.client.get(ctx, path, hop, func(body io.Reader) error {
		if err := s.pin(commit); err != nil {
			return err
		}
		return copyChecked(w, body, digest, limit)
	})
	if err != nil {
		return "", fmt.Errorf("%s: %w", name, err)
	}
	return digest, nil
}

func copyChecked(w io.Writer, body io.Reader, want string, limit int64) error {
	sum, prefix := sha256.New(), sha256Prefix
	var tee io.Writer = sum
	// Git hashes the length first, and a mirror may not send one.
	var blob bytes.Buffer
	if strings.HasPrefix(want, gitPrefix) {
		sum, prefix, tee, limit = sha1.New(), gitPrefix, &blob, min(limit, maxGitBytes)
	}
	size, err := io.Copy(io.MultiWriter(w, tee), io.LimitReader(body, limit))
	if err != nil {
		return err
	}
	if more, err := io.Copy(io.Discard, io.LimitReader(body, 1)); more > 0 || err != nil {
		return cmp.Or(err, exit.Usagef("larger than the limit of %d bytes for such a file", limit))
	}
	if prefix == gitPrefix {
		fmt.Fprintf(sum, "blob %d\x00", size)
		sum.Write(blob.Bytes())
	}
	if got := fmt.Sprintf("%s%x", prefix, sum.Sum(nil)); want != "" && got != want {
		return exit.Hint(fmt.Errorf("the download does not match its upstream digest: got %s, want %s", got, want),
			"try again; if it happens again, a proxy or mirror is changing the file")
	}
	return nil
}

// parseDigest reads an ETag or an object ID. Any other kind of tag gives "".
func parseDigest(tag string) string {
	tag = strings.Trim(strings.TrimPrefix(tag, "W/"), `"`)
	if digits := hexOf(tag, sha256Digits); digits != "" {
		return sha256Prefix + digits
	}
	if digits := hexOf(tag, sha1Digits); digits != "" {
		return gitPrefix + digits
	}
	return ""
}

// hexOf returns text in lower case if it is that many hex digits, or else "".
func hexOf(text string, digits int) string {
	if len(text) != digits || strings.Trim(text, "0123456789abcdefABCDEF") != "" {
		return ""
	}
	return strings.ToLower(text)
}
