package mount

import (
	"fmt"
	"os"

	"golang.org/x/sys/unix"

	"airgauge/internal/exit"
	"airgauge/internal/seal"
)

// checkRoom refuses files that the mount at cannot hold. A tmpfs offers half of
// the host's memory, whatever is in use and whatever a container's limit, and
// beyond those the kernel kills a process rather than fail a write.
func checkRoom(at string, total int64) error {
	if !memoryCanSpare(total) {
		return exit.Hint(fmt.Errorf("its files take %d MiB, more than this host or container can spare of its memory", total>>20), extractHint)
	}
	var stat unix.Statfs_t
	if err := unix.Statfs(at, &stat); err != nil {
		return os.NewSyscallError("statfs", err)
	}
	if room := int64(stat.Bavail) * stat.Bsize; total > room {
		return exit.Hint(fmt.Errorf("its files take %d MiB, and a mount in memory holds %d MiB", total>>20, room>>20), extractHint)
	}
	return nil
}

// memoryCanSpare goes by whether a run would keep that many bytes in memory.
func memoryCanSpare(total int64) bool {
	store := seal.NewStore("")
	defer store.Close()
	inMemory := func(size int64) bool {
		err := store.Reserve(size)
		mode, _ := store.Mode()
		return err == nil && mode == seal.Sealed
	}
	// A kernel that seals nothing says nothing about the size.
	return !inMemory(0) || inMemory(total)
}
