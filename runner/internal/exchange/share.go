package exchange

import (
	"net/http"

	"airgauge/runner/internal/transport"
)

// Pool returns the site's way to connect, for a protocol other than HTTP/1.1.
func (s *Site) Pool() *transport.Pool { return s.pool }

// Header returns a copy of what every request to the site carries.
func (s *Site) Header() http.Header { return s.headers.Clone() }

// Scheme returns http or https.
func (s *Site) Scheme() string { return s.address.URL.Scheme }
