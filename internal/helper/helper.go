//go:build linux

// Package helper runs this program again as a child with one job. Parent and
// child share a socket that keeps message boundaries and can carry
// descriptors. The child outlives the terminal's signals, but not its parent.
package helper

import (
	"errors"
	"fmt"
	"net"
	"os"
	"os/signal"
	"strings"

	"golang.org/x/sys/unix"
)

const (
	// marker opens the hidden first argument; the helper's name follows it.
	marker = "--internal-helper="
	// pipeFD is the helper's end of the socket.
	pipeFD = 3
)

// Dispatch runs the helper that args, which is os.Args, asks for, and exits
// with its status. In any other process it returns at once. Call it first in
// main and in TestMain.
func Dispatch(args []string, mains map[string]func() int) {
	if len(args) != 2 {
		return
	}
	name, ok := strings.CutPrefix(args[1], marker)
	if !ok {
		return
	}
	kind, err := unix.GetsockoptInt(pipeFD, unix.SOL_SOCKET, unix.SO_TYPE)
	if mains[name] == nil || err != nil || kind != unix.SOCK_SEQPACKET {
		fmt.Fprintf(os.Stderr, "%q is for the program's own use\n", args[1])
		os.Exit(2)
	}
	unix.CloseOnExec(pipeFD)
	// A service manager signals every process at once, and the parent still
	// needs its helpers to finish the result.
	signal.Ignore(unix.SIGINT, unix.SIGTERM, unix.SIGHUP, unix.SIGQUIT, unix.SIGTSTP)
	// Without this, ps shows the helper as "exe".
	_ = os.WriteFile("/proc/self/comm", []byte("airgauge-"+name), 0)
	go exitWithParent()
	os.Exit(mains[name]())
}

// exitWithParent ends the helper when the other end closes, even if its main
// is stuck. Asking for no events leaves only the hang-up, and reads nothing.
func exitWithParent() {
	for {
		if _, err := unix.Poll([]unix.PollFd{{Fd: pipeFD}}, -1); !errors.Is(err, unix.EINTR) {
			os.Exit(0)
		}
	}
}

// Parent returns a helper's connection to the process that started it.
func Parent() (*net.UnixConn, error) {
	fd, err := unix.FcntlInt(pipeFD, unix.F_DUPFD_CLOEXEC, 0)
	if err != nil {
		return nil, os.NewSyscallError("dup", err)
	}
	return adopt(fd)
}

// adopt turns a Unix socket into a connection, and closes fd.
func adopt(fd int) (*net.UnixConn, error) {
	file := os.NewFile(uintptr(fd), "helper")
	defer file.Close()
	conn, err := net.FileConn(file)
	if err != nil {
		return nil, err
	}
	return conn.(*net.UnixConn), nil
}
