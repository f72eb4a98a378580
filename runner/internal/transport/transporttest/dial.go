// Package transporttest connects without a fence, which a test process cannot
// raise and go on.
package transporttest

import (
	"context"
	"errors"
	"net"
	"syscall"

	"golang.org/x/sys/unix"
)

// Dial is a transport.DialFunc.
func Dial(ctx context.Context, network, address string) (fd int, err error) {
	conn, err := new(net.Dialer).DialContext(ctx, network, address)
	if err != nil {
		return -1, err
	}
	defer conn.Close()
	raw, err := conn.(syscall.Conn).SyscallConn()
	if err != nil {
		return -1, err
	}
	controlErr := raw.Control(func(own uintptr) { fd, err = unix.FcntlInt(own, unix.F_DUPFD_CLOEXEC, 0) })
	return fd, errors.Join(controlErr, err)
}
