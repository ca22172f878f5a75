package isolate

import (
	"errors"
	"slices"
	"unsafe"

	"golang.org/x/sys/unix"

	"timemachine/internal/base/disk"
)

const (
	fileWrites   = unix.LANDLOCK_ACCESS_FS_WRITE_FILE | unix.LANDLOCK_ACCESS_FS_TRUNCATE
	folderWrites = fileWrites | unix.LANDLOCK_ACCESS_FS_REFER |
		unix.LANDLOCK_ACCESS_FS_REMOVE_DIR | unix.LANDLOCK_ACCESS_FS_REMOVE_FILE |
		unix.LANDLOCK_ACCESS_FS_MAKE_DIR | unix.LANDLOCK_ACCESS_FS_MAKE_REG | unix.LANDLOCK_ACCESS_FS_MAKE_SYM |
		unix.LANDLOCK_ACCESS_FS_MAKE_FIFO | unix.LANDLOCK_ACCESS_FS_MAKE_SOCK |
		unix.LANDLOCK_ACCESS_FS_MAKE_CHAR | unix.LANDLOCK_ACCESS_FS_MAKE_BLOCK
)

// newRules fails before Linux 6.2, whose Landlock lets a file be truncated.
func newRules() (int, error) {
	attr := unix.LandlockRulesetAttr{Handled_access_fs: folderWrites}
	fd, _, errno := unix.Syscall(unix.SYS_LANDLOCK_CREATE_RULESET, uintptr(unsafe.Pointer(&attr)), unsafe.Sizeof(attr), 0)
	if errno != 0 {
		return -1, errors.New("that takes the Landlock of Linux 6.2 or later, which this system does not offer")
	}
	return int(fd), nil
}

func guardObstacle() error {
	rules, err := newRules()
	if err != nil {
		return err
	}
	return unix.Close(rules)
}

// raise binds the calling thread, and all that it starts, for good.
func (g *guard) raise() error {
	rules, err := newRules()
	if err != nil {
		return err
	}
	defer unix.Close(rules)
	g.openAround(rules, "/")
	for _, path := range g.Open {
		allow(rules, path)
	}
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return failed("guard the project", err)
	}
	if _, _, errno := unix.Syscall(unix.SYS_LANDLOCK_RESTRICT_SELF, uintptr(rules), 0, 0); errno != 0 {
		return failed("guard the project", errno)
	}
	return nil
}

// openAround allows writes to all at or below path that is not closed.
func (g *guard) openAround(rules int, path string) {
	switch {
	case slices.Contains(g.Closed, path):
	case g.above(path):
		for _, child := range disk.List(path) {
			g.openAround(rules, child)
		}
	default:
		allow(rules, path)
	}
}

// allow follows no symlink, which could lead into the project. A path that takes no rule stays closed.
func allow(rules int, path string) {
	fd, err := unix.Open(path, unix.O_PATH|unix.O_NOFOLLOW|unix.O_CLOEXEC, 0)
	if err != nil {
		return
	}
	defer unix.Close(fd)
	rule := unix.LandlockPathBeneathAttr{Allowed_access: fileWrites, Parent_fd: int32(fd)}
	var st unix.Stat_t
	if unix.Fstat(fd, &st) == nil && st.Mode&unix.S_IFMT == unix.S_IFDIR {
		rule.Allowed_access = folderWrites
	}
	_, _, _ = unix.Syscall6(unix.SYS_LANDLOCK_ADD_RULE, uintptr(rules), unix.LANDLOCK_RULE_PATH_BENEATH, uintptr(unsafe.Pointer(&rule)), 0, 0, 0)
}
