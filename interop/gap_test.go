//go:build interop

package interop

import (
	"net"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"golang.org/x/sys/unix"
)

// gapVariable tells a copy of this test binary that it is the isolated side,
// and which folder was carried over.
const gapVariable = "AIRGAUGE_INTEROP_CARRIED"

// acrossGap calls connected, then calls isolated in a new network namespace that
// has only loopback. The two share nothing but the folder and the install cache,
// because isolated runs in a second process, which starts the test again. So call
// it first, from a top-level test, and install in connected what isolated needs.
func acrossGap(t *testing.T, connected, isolated func(dir string)) {
	t.Helper()
	if dir := os.Getenv(gapVariable); dir != "" {
		raiseLoopback(t)
		isolated(dir)
		return
	}
	dir := t.TempDir()
	connected(dir)

	cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.v", "-test.run", "^"+regexp.QuoteMeta(t.Name())+"$")
	cmd.Env = append(os.Environ(), gapVariable+"="+dir)
	cmd.SysProcAttr = &syscall.SysProcAttr{Cloneflags: syscall.CLONE_NEWNET, Pdeathsig: syscall.SIGKILL}
	if os.Geteuid() != 0 {
		cmd.SysProcAttr.Cloneflags |= syscall.CLONE_NEWUSER
		cmd.SysProcAttr.UidMappings = []syscall.SysProcIDMap{{HostID: os.Geteuid(), Size: 1}}
		cmd.SysProcAttr.GidMappings = []syscall.SysProcIDMap{{HostID: os.Getegid(), Size: 1}}
	}
	out, err := cmd.CombinedOutput()
	if cmd.Process == nil {
		t.Fatalf("making a network namespace: %v: run as root, or allow user namespaces", err)
	}
	t.Logf("with only loopback:\n%s", out)
	if err != nil || !strings.Contains(string(out), "--- PASS: "+t.Name()+" ") {
		t.Fatalf("the isolated side did not pass: %s", cmd.ProcessState)
	}
}

// raiseLoopback brings up lo, once it has seen that no interface is up.
func raiseLoopback(t *testing.T) {
	interfaces, err := net.Interfaces()
	check(t, err)
	for _, each := range interfaces {
		if each.Flags&net.FlagUp != 0 {
			t.Fatalf("%s is up, so this is not a new network namespace: unset %s", each.Name, gapVariable)
		}
	}
	fd, err := unix.Socket(unix.AF_INET, unix.SOCK_DGRAM|unix.SOCK_CLOEXEC, 0)
	check(t, err)
	defer unix.Close(fd)
	request, err := unix.NewIfreq("lo")
	check(t, err)
	request.SetUint16(unix.IFF_UP)
	check(t, unix.IoctlIfreq(fd, unix.SIOCSIFFLAGS, request))
}
