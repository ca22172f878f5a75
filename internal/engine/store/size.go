package store

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"

	"timemachine/internal/base/disk"
	"timemachine/internal/base/program"
)

const (
	// TightFileSize is the largest new content that a store past its limit takes in.
	TightFileSize = 1 << 20

	meterName = "size"
	// snapshotCost stands for the trees, the commit, the ref and the line of a step.
	snapshotCost = 32 << 10
	// A tight store is looked at again after this time, or this share of its limit in growth.
	recheckAfter = time.Hour
	recheckShare = 16
)

// sizeEstimate spares walking the store at every step: it keeps the last measurement and
// an estimate of what came since. It is disposable: without it the store is measured again.
type sizeEstimate struct {
	measured, added int64
	at              int64 // of the measurement, in Unix seconds
}

func readSizeEstimate(st *Store) (m sizeEstimate) {
	data, _ := disk.ReadSmall(st.Path("cache", meterName))
	if _, err := fmt.Sscan(string(data), &m.measured, &m.added, &m.at); err != nil {
		return sizeEstimate{}
	}
	return m
}

// write overwrites a line of fixed width in place, which is cheaper than a rename.
func (m sizeEstimate) write(st *Store) {
	if f, err := disk.Open(st.CacheFile(meterName), os.O_WRONLY|os.O_CREATE); err == nil {
		_, _ = fmt.Fprintf(f, "%20d %20d %20d\n", m.measured, m.added, m.at)
		_ = f.Close()
	}
}

// Tight returns the store's size when last measured, and whether that is past its limit.
func Tight(st *Store) (size int64, tight bool) {
	size = readSizeEstimate(st).measured
	return size, size > st.Settings.MaxStoreSize
}

// Charge adds a snapshot that read this many bytes to the estimate.
func Charge(st *Store, bytes int64) {
	m := readSizeEstimate(st)
	m.added += bytes + snapshotCost
	m.write(st)
}

// NeedsCleanUp measures the store if the estimate says that it may be past its
// limit, and reports whether it is. For a store that stays so, it says yes only now and then.
func NeedsCleanUp(st *Store) bool {
	m, limit := readSizeEstimate(st), st.Settings.MaxStoreSize
	fits := m.at != 0 && m.measured+m.added <= limit
	known := m.measured > limit && m.added <= limit/recheckShare && time.Since(time.Unix(m.at, 0)).Abs() < recheckAfter
	return !fits && !known && Measure(st) > limit
}

// Measure returns the store's size, and starts the estimate afresh from it.
func Measure(st *Store) int64 {
	size := Size(st)
	sizeEstimate{measured: size, at: time.Now().Unix()}.write(st)
	return size
}

// Size is the bytes of a store. The working copies of isolated runs, pulled sessions and what a
// repair set aside do not count: no history should expire to make room for them.
func Size(st *Store) (size int64) {
	entries, _ := os.ReadDir(st.Dir)
	for _, e := range entries {
		if e.Name() != "tmp" && e.Name() != DamagedName && e.Name() != PulledName {
			size += SizeUnder(st.Path(e.Name()))
		}
	}
	return size
}

// SizeUnder adds up the files at or below path. It follows no symlink, and passes over what it cannot read.
func SizeUnder(path string) (size int64) {
	_ = filepath.WalkDir(path, func(_ string, d fs.DirEntry, err error) error {
		if err == nil && !d.IsDir() {
			if info, err := d.Info(); err == nil {
				size += info.Size()
			}
		}
		return nil
	})
	return size
}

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
