package fetch

import (
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"strings"

	"airgauge/internal/exit"
)

// absent is a refusal that matches fs.ErrNotExist.
type absent string

func (a absent) Error() string      { return string(a) }
func (absent) Is(target error) bool { return target == fs.ErrNotExist }

// unexplained is a refusal with none of the Hub's own error codes, as from a
// mirror that does not offer the route.
type unexplained struct{ error }

func (u unexplained) Unwrap() error { return u.error }

// refusal says what a reply other than 200 means, and what to do about it.
func (c *client) refusal(reply *http.Response) error {
	host, status := reply.Request.URL.Host, reply.StatusCode
	code, message := reply.Header.Get("X-Error-Code"), c.redact(reply.Header.Get("X-Error-Message"))
	answer := fmt.Sprintf("%s answered %d %s", host, status, http.StatusText(status))
	if message != "" {
		answer += fmt.Sprintf(": %.300q", message)
	}
	access := "set HF_TOKEN to a token that may read it"
	if c.authorization != "" {
		access = "the credentials that were sent must be allowed to read it"
	}

	switch {
	case code == "GatedRepo":
		return exit.Hint(exit.Usagef("the repository is gated"), "accept its terms on its Hub page; %s", access)
	case code == "RevisionNotFound":
		return exit.Hint(exit.Usagef("the repository has no such revision"), "give a branch, a tag or a commit after the @")
	case code == "EntryNotFound":
		return exit.With(exit.Usage, absent("the repository has no such file"))
	case status == http.StatusTooManyRequests:
		return exit.Hint(errors.New(answer), "wait five minutes and try again; with HF_TOKEN set, the limit is higher")
	case status == http.StatusRequestTimeout, status >= 500 && status != http.StatusNotImplemented:
		return exit.Hint(errors.New(answer), "try again later")
	case code == "" && !c.isEndpoint(reply.Request.URL) && status != http.StatusNotFound:
		return unexplained{exit.Hint(errors.New(answer), "the Hub redirected there: a firewall or proxy must admit that host too")}
	case status == http.StatusUnauthorized && strings.Contains(message, "Invalid credentials"):
		return exit.Hint(exit.Usagef("%s rejected the token", host), "it may have expired: set HF_TOKEN to a new one")
	case code == "RepoNotFound", status == http.StatusUnauthorized:
		return exit.Hint(exit.Usagef("the repository does not exist or is private"),
			"check the name, and start a local path with ./; if it is private, %s", access)
	case status == http.StatusNotFound:
		return unexplained{exit.With(exit.Usage, absent(answer))}
	case status == http.StatusForbidden:
		return unexplained{exit.Hint(exit.Usagef("%s", answer), "check the name; if the repository is gated or private, %s", access)}
	}
	return unexplained{exit.Hint(errors.New(answer), "check HF_ENDPOINT and any proxy")}
}

// networkError names only the host, since the rest of a URL may be a signature.
func (c *client) networkError(target *url.URL, err error) error {
	if errors.Is(err, io.ErrUnexpectedEOF) {
		return exit.Hint(fmt.Errorf("%s cut the download short", target.Host), "try again")
	}
	failure := fmt.Errorf("cannot reach %s: %s", target.Host, c.redact(err.Error()))
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return exit.Hint(failure, "behind a company proxy, set SSL_CERT_FILE to its CA certificate")
	}
	return exit.Hint(failure, "this step needs a connected host: check HF_ENDPOINT and HTTPS_PROXY")
}
