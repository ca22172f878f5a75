package store

import (
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"

	"timemachine/internal/base/disk"
	"timemachine/internal/base/program"
)

const (
	cleanupStamp    = ".last-gc"
	cleanupInterval = 24 * time.Hour
)

// StartDailyCleanup starts a clean-up of every project, unless one was started within a
// day or the store is newer than that.
func (st *Store) StartDailyCleanup() {
	stamp := filepath.Join(filepath.Dir(st.Dir), cleanupStamp)
	last, err := os.Lstat(stamp)
	if err != nil {
		last, err = os.Lstat(st.Path("project.json"))
	}
	if err != nil || time.Since(last.ModTime()).Abs() < cleanupInterval {
		return
	}
	// Truncating sets the time, and leaves no temporary file at a kill.
	if f, err := os.OpenFile(stamp, os.O_WRONLY|os.O_CREATE|os.O_TRUNC|syscall.O_NOFOLLOW, disk.FilePerm); err == nil {
		f.Close()
		st.StartCleanup("--all")
	}
}

// StartCleanup has tm-gc, if it is installed, clean this project in the background.
func (st *Store) StartCleanup(flags ...string) {
	gc, err := program.Sibling("tm-gc")
	if err != nil {
		return
	}
	if _, err := program.Detach(exec.Command(gc, append([]string{"background", st.Dir}, flags...)...)); err != nil {
		st.Report("the clean-up did not start: " + err.Error())
	}
}
