package clock

import (
	"context"
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// Timer sleeps to within microseconds, where Go's own timers are up to a
// millisecond late. One goroutine may use it.
type Timer struct {
	fd      int
	file    *os.File
	ctx     context.Context
	release func() bool
}

// NewTimer returns a timer whose sleeps end when ctx does.
func NewTimer(ctx context.Context) (*Timer, error) {
	fd, err := unix.TimerfdCreate(unix.CLOCK_MONOTONIC, unix.TFD_NONBLOCK|unix.TFD_CLOEXEC)
	if err != nil {
		return nil, os.NewSyscallError("timerfd_create", err)
	}
	t := &Timer{fd: fd, file: os.NewFile(uintptr(fd), "timer"), ctx: ctx}
	t.release = context.AfterFunc(ctx, func() { _ = t.file.SetReadDeadline(time.Unix(1, 0)) })
	return t, nil
}

// Sleep waits for d, and fails if the context ends first.
func (t *Timer) Sleep(d time.Duration) error {
	if d <= 0 {
		return t.ctx.Err()
	}
	if err := unix.TimerfdSettime(t.fd, 0, &unix.ItimerSpec{Value: unix.NsecToTimespec(int64(d))}, nil); err != nil {
		return os.NewSyscallError("timerfd_settime", err)
	}
	var expirations [8]byte
	if _, err := t.file.Read(expirations[:]); err != nil && t.ctx.Err() == nil {
		return err
	}
	return t.ctx.Err()
}

// Close frees the timer.
func (t *Timer) Close() {
	t.release()
	_ = t.file.Close()
}
