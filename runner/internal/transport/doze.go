package transport

import (
	"bytes"
	"time"
)

// With a thousand streams, waking a reader costs more than the little that it
// then reads, as its memory has left the cache. The poller has already stamped
// the bytes, so a reader in mid-stream may doze through several events.
const (
	dozePieces = 16
	// DozeLimit bounds how late a reader learns of anything but its reply's end.
	DozeLimit = 250 * time.Millisecond
)

// eventEnd is a blank line in LF form, then the end of a chunk. No body can end so.
const eventEnd = "\n\n\r\n"

// mayDoze reports whether the inbox holds only more of a chunked stream: whole
// chunks, of which none is the last. It errs towards waking.
func (in *inbox) mayDoze() bool {
	return len(in.pieces)-in.next < dozePieces && in.err == nil && in.behindSince == 0 &&
		bytes.HasSuffix(in.data, []byte(eventEnd))
}

// wakeDozers wakes the readers that have dozed since before a time. Its caller
// holds p.polling.
func (p *Poller) wakeDozers(before int64) {
	n := 0
	for ; n < len(p.dozers) && p.dozers[n].since < before; n++ {
		if s := p.dozers[n].socket; s.dozingSince == p.dozers[n].since {
			s.dozingSince = 0
			signal(s.readable)
		}
	}
	clear(p.dozers[:n])
	p.dozers = p.dozers[n:]
}

type dozer struct {
	socket *Socket
	since  int64
}
