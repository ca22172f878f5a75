// Package launch starts tm-gc in the background. It stands apart from package
// gc so that the recorder imports next to nothing for it.
package launch

import (
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"

	"timemachine/internal/base/disk"
	"timemachine/internal/engine/store"
)

const (
	stampName = ".last-gc"
	interval  = 24 * time.Hour
)

// Daily starts a clean-up of every project, unless one was started within a
// day or the store is newer than that.
func Daily(st *store.Store) {
	stamp := filepath.Join(filepath.Dir(st.Dir), stampName)
	last, err := os.Lstat(stamp)
	if err != nil {
		last, err = os.Lstat(st.Path("project.json"))
	}
	if err != nil || time.Since(last.ModTime()).Abs() < interval {
		return
	}
	// Truncating sets the time, and leaves no temporary file at a kill.
	if f, err := os.OpenFile(stamp, os.O_WRONLY|os.O_CREATE|os.O_TRUNC|syscall.O_NOFOLLOW, disk.FilePerm); err == nil {
		f.Close()
		start(st, "--all")
	}
}

// Now starts a clean-up of one project, whenever the last one was.
func Now(st *store.Store) { start(st) }

// start looks only beside this program, where tm-gc is of the same build.
func start(st *store.Store, args ...string) {
	self, err := os.Executable()
	if err != nil {
		return
	}
	program := filepath.Join(filepath.Dir(self), "tm-gc")
	if !disk.Exists(program) {
		return
	}
	cmd := exec.Command(program, append([]string{"background", st.Dir}, args...)...)
	cmd.Dir, cmd.SysProcAttr = "/", &syscall.SysProcAttr{Setsid: true}
	if err := cmd.Start(); err != nil {
		st.Report("the clean-up did not start: " + err.Error())
		return
	}
	go cmd.Wait() //nolint:errcheck // only to leave no zombie; a failure is kept in the store
}
