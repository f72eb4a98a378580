package sim

import (
	"container/list"
	"sync"
	"sync/atomic"
	"time"
)

// slots admits a limited number of requests, first come first served.
type slots struct {
	limit  int          // 0 is no limit
	active atomic.Int64 // changed under mu; every token reads it

	mu    sync.Mutex
	queue list.List // of *turn
}

// A turn is a place in the queue.
type turn struct {
	granted chan time.Time // when the slot became this request's
	place   *list.Element  // nil once granted
}

// take returns nil if the caller now has a slot, or else its place in the queue.
func (s *slots) take() *turn {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.limit == 0 || s.active.Load() < int64(s.limit) {
		s.active.Add(1)
		return nil
	}
	t := &turn{granted: make(chan time.Time, 1)}
	t.place = s.queue.PushBack(t)
	return t
}

// give hands the caller's slot to the longest waiter, if there is one.
func (s *slots) give() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.queue.Len() == 0 {
		s.active.Add(-1)
		return
	}
	t := s.queue.Remove(s.queue.Front()).(*turn)
	t.place = nil
	t.granted <- time.Now()
}

// abandon leaves the queue, and passes on a slot that came too late.
func (s *slots) abandon(t *turn) {
	s.mu.Lock()
	waiting := t.place != nil
	if waiting {
		s.queue.Remove(t.place)
	}
	s.mu.Unlock()
	if !waiting {
		s.give()
	}
}
