package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// twoCores picks a core for the client and another for the server.
func twoCores() (client, server int, err error) {
	var allowed unix.CPUSet
	if err := unix.SchedGetaffinity(0, &allowed); err != nil {
		return 0, 0, err
	}
	if allowed.Count() < 2 {
		return 0, 0, errors.New("this process may use one core, and the benchmark needs two")
	}
	var cores []int
	for core := 0; len(cores) < 2; core++ {
		if allowed.IsSet(core) {
			cores = append(cores, core)
		}
	}
	return cores[0], cores[1], nil
}

// pinned is a command that keeps to one core, with all that it starts.
func pinned(ctx context.Context, core int, program string, args ...string) *exec.Cmd {
	return exec.CommandContext(ctx, "taskset", append([]string{"--cpu-list", strconv.Itoa(core), program}, args...)...)
}

// cost is what a program used, with its helper processes.
type cost struct {
	started time.Time
	cpu     time.Duration
	// peakBytes is the sum of each process's peak resident size and of the memory
	// files that they held. Shared pages count in each, so it errs high.
	peakBytes int64
}

// watch runs a command to its end and returns its cost.
func watch(cmd *exec.Cmd) (cost, error) {
	// A helper that outlives the program becomes our child, so its CPU time is not lost.
	if err := unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0); err != nil {
		return cost{}, err
	}
	var out strings.Builder
	cmd.Stdout, cmd.Stderr = &out, &out
	c := cost{started: time.Now()}
	if err := cmd.Start(); err != nil {
		return c, err
	}
	done := make(chan error)
	go func() { done <- cmd.Wait() }()
	seen := memory{resident: map[int]int64{}, files: map[uint64]int64{}}
	for running := true; running; {
		select {
		case err := <-done:
			if err != nil {
				return c, fmt.Errorf("%s: %w\n%s", cmd, err, &out)
			}
			running = false
		case <-time.After(100 * time.Millisecond):
			seen.sample(cmd.Process.Pid)
		}
	}

	c.cpu = cmd.ProcessState.UserTime() + cmd.ProcessState.SystemTime()
	for pid, size := range seen.resident {
		c.peakBytes += size
		// This fails for a process that is already counted in the program's own time.
		var usage unix.Rusage
		if _, err := unix.Wait4(pid, nil, 0, &usage); err == nil {
			c.cpu += time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
		}
	}
	for _, size := range seen.files {
		c.peakBytes += size
	}
	if c.peakBytes == 0 {
		return c, fmt.Errorf("%s ended before its memory could be read", cmd)
	}
	return c, nil
}

// memory holds the largest sizes seen, in bytes, by process ID and by inode.
type memory struct {
	resident map[int]int64
	files    map[uint64]int64
}

// sample reads a process and its descendants. Any may end meanwhile, so errors are skipped.
func (m memory) sample(pid int) {
	proc := "/proc/" + strconv.Itoa(pid)
	status, _ := os.ReadFile(proc + "/status")
	if _, rest, ok := strings.Cut(string(status), "VmHWM:"); ok {
		kib, _ := strconv.ParseInt(strings.Fields(rest)[0], 10, 64)
		m.resident[pid] = max(m.resident[pid], kib<<10)
	}
	// Memory files are opened before the sockets. Reading thousands of links ten
	// times a second would disturb what is measured.
	const earlyDescriptors = 64
	for fd := range earlyDescriptors {
		path := proc + "/fd/" + strconv.Itoa(fd)
		var stat syscall.Stat_t
		if target, _ := os.Readlink(path); strings.HasPrefix(target, "/memfd:") && syscall.Stat(path, &stat) == nil {
			m.files[stat.Ino] = max(m.files[stat.Ino], stat.Blocks*512)
		}
	}
	lists, _ := filepath.Glob(proc + "/task/*/children")
	for _, list := range lists {
		children, _ := os.ReadFile(list)
		for word := range strings.FieldsSeq(string(children)) {
			if child, err := strconv.Atoi(word); err == nil {
				m.sample(child)
			}
		}
	}
}
