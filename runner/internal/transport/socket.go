package transport

import (
	"errors"
	"io"
	"net"
	"os"
	"sync"
	"sync/atomic"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// Socket is a net.Conn that knows when the bytes of its last read arrived. One
// goroutine may read while another writes; any may Abort or Close. It has no
// deadlines: Abort takes their place.
type Socket struct {
	poller *Poller
	// id names the socket in events. Its descriptor's number would not do: an
	// event for a closed socket could reach the next one with that number.
	id int32

	// mu keeps fd from being closed, and its number reused, during a call.
	mu sync.RWMutex
	fd int

	readable chan int64 // carries the time by which the client should have looked
	writable chan struct{}
	hungUp   atomic.Bool
	aborted  atomic.Pointer[error]
	// wrote is when the last write began: no reply to it was waiting before that.
	wrote atomic.Int64

	// Only the reader touches these.
	drained  bool
	due      int64
	received int64
	stamps   stamper
	stamp    Stamp
	message  unix.Msghdr
	vector   unix.Iovec
	control  struct {
		header unix.Cmsghdr
		time   unix.Timespec
	}
}

// Adopt takes over a connected, non-blocking socket, and closes it on failure.
func (p *Poller) Adopt(fd int) (*Socket, error) {
	s := &Socket{poller: p, fd: fd, drained: true, readable: make(chan int64, 1), writable: make(chan struct{}, 1)}
	s.stamps.last, s.stamps.skew = p.clock.Read()
	// Where the kernel has no stamps to give, reads fall back to their own time.
	_ = unix.SetsockoptInt(fd, unix.SOL_SOCKET, unix.SO_TIMESTAMPNS, 1)

	p.mu.Lock()
	p.lastID++
	s.id = p.lastID
	p.sockets[s.id] = s
	p.mu.Unlock()
	event := unix.EpollEvent{Events: unix.EPOLLIN | unix.EPOLLOUT | unix.EPOLLRDHUP | unix.EPOLLET, Fd: s.id}
	if err := unix.EpollCtl(p.epoll, unix.EPOLL_CTL_ADD, fd, &event); err != nil {
		return nil, errors.Join(os.NewSyscallError("epoll_ctl", err), s.Close())
	}
	return s, nil
}

func (s *Socket) wake(events uint32, due int64) {
	const closed = unix.EPOLLRDHUP | unix.EPOLLHUP | unix.EPOLLERR
	if events&closed != 0 {
		s.hungUp.Store(true)
	}
	if events&(unix.EPOLLIN|closed) != 0 {
		select {
		case s.readable <- due:
		default: // an earlier wake is still waiting, and its time stands
		}
	}
	if events&(unix.EPOLLOUT|closed) != 0 {
		select {
		case s.writable <- struct{}{}:
		default:
		}
	}
}

// Abort makes every read and write, waiting or to come, fail with cause.
func (s *Socket) Abort(cause error) {
	s.aborted.CompareAndSwap(nil, &cause)
	s.wake(unix.EPOLLERR, s.poller.clock.Now())
}

// Stamp describes the last read. Only the reader may call it.
func (s *Socket) Stamp() Stamp { return s.stamp }

// Read waits for the poller first if the last read emptied the socket, which
// saves a failed system call for each event.
func (s *Socket) Read(b []byte) (int, error) {
	if len(b) == 0 {
		return 0, nil
	}
	for {
		// A hang-up is announced once, perhaps along with the data before it.
		if s.drained && (len(s.readable) > 0 || !s.hungUp.Load()) {
			s.due = <-s.readable
		}
		if cause := s.aborted.Load(); cause != nil {
			return 0, *cause
		}
		n, wall, errno := s.receive(b)
		s.drained = n < len(b) && errno != unix.EINTR
		switch {
		case errno == unix.EAGAIN || errno == unix.EINTR:
		case errno != 0:
			return 0, os.NewSyscallError("read", errno)
		case n == 0:
			return 0, io.EOF
		default:
			s.received += int64(n)
			s.stamp = s.stamps.next(wall, max(s.due, s.wrote.Load()), s.poller.clock.Read)
			return n, nil
		}
	}
}

// receive reads without waiting. wall is the kernel's stamp, or zero.
func (s *Socket) receive(b []byte) (n int, wall int64, errno syscall.Errno) {
	s.vector.Base = &b[0]
	s.vector.SetLen(len(b))
	s.message = unix.Msghdr{Iov: &s.vector, Iovlen: 1, Control: (*byte)(unsafe.Pointer(&s.control))}
	s.message.SetControllen(int(unsafe.Sizeof(s.control)))

	s.mu.RLock()
	got, _, errno := unix.RawSyscall(unix.SYS_RECVMSG, uintptr(s.fd), uintptr(unsafe.Pointer(&s.message)), 0)
	s.mu.RUnlock()
	if errno != 0 {
		return 0, 0, errno
	}
	if h := s.control.header; s.message.Controllen > 0 && h.Level == unix.SOL_SOCKET && h.Type == unix.SCM_TIMESTAMPNS {
		wall = s.control.time.Nano()
	}
	return int(got), wall, 0
}

// Write writes all of b.
func (s *Socket) Write(b []byte) (int, error) {
	s.wrote.Store(s.poller.clock.Now())
	for done := 0; done < len(b); {
		if cause := s.aborted.Load(); cause != nil {
			return done, *cause
		}
		s.mu.RLock()
		n, _, errno := unix.RawSyscall6(unix.SYS_SENDTO, uintptr(s.fd),
			uintptr(unsafe.Pointer(&b[done])), uintptr(len(b)-done), unix.MSG_NOSIGNAL, 0, 0)
		s.mu.RUnlock()
		switch errno {
		case 0:
			done += int(n)
		case unix.EAGAIN:
			<-s.writable
		case unix.EINTR:
		default:
			return done, os.NewSyscallError("write", errno)
		}
	}
	return len(b), nil
}

// unacknowledged reports whether the peer's kernel has yet to accept some of
// what was written.
func (s *Socket) unacknowledged() bool {
	s.mu.RLock()
	defer s.mu.RUnlock()
	n, err := unix.IoctlGetInt(s.fd, unix.SIOCOUTQ)
	return err == nil && n > 0
}

// Close aborts the socket and closes it.
func (s *Socket) Close() error {
	s.Abort(net.ErrClosed)
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.fd < 0 {
		return nil
	}
	s.poller.mu.Lock()
	delete(s.poller.sockets, s.id)
	s.poller.mu.Unlock()
	fd := s.fd
	s.fd = -1
	return unix.Close(fd)
}

// The rest of net.Conn, which TLS and gRPC ask for and can do without.

// LocalAddr returns an empty address.
func (s *Socket) LocalAddr() net.Addr { return &net.TCPAddr{} }

// RemoteAddr returns an empty address.
func (s *Socket) RemoteAddr() net.Addr { return &net.TCPAddr{} }

// SetDeadline fails with os.ErrNoDeadline.
func (s *Socket) SetDeadline(time.Time) error { return os.ErrNoDeadline }

// SetReadDeadline fails with os.ErrNoDeadline.
func (s *Socket) SetReadDeadline(time.Time) error { return os.ErrNoDeadline }

// SetWriteDeadline fails with os.ErrNoDeadline.
func (s *Socket) SetWriteDeadline(time.Time) error { return os.ErrNoDeadline }
