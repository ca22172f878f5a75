package isolate

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/sys/unix"

	"timemachine/internal/base/disk"
	"timemachine/internal/engine/store"
)

const probeTimeout = 20 * time.Second

// mounts is what the helper sets up in its namespaces.
type mounts struct {
	Root, Upper, Work string
	ReadOnly          []string
	Network           bool
}

// probe goes through all the steps of a run, but for the command.
func (s *Setup) probe() error {
	if err := overlayObstacle(s.store.Root); err != nil {
		return err
	}
	if disk.Folding(s.store.Root) != nil { // the kernel may mount on one spelling only
		return errors.New("the project's disk ignores letter case, so another spelling of its path could lead past an overlay")
	}
	held, err := s.store.NewScratch()
	if err != nil {
		return err
	}
	defer func() { _ = held.Remove() }() // else the next sweep will
	m, err := s.mountsIn(held.Dir)
	if err != nil {
		return err
	}
	if err := whiteout(filepath.Join(m.Upper, "probe")); err != nil {
		return err
	}
	result, err := launch(context.Background(), job{Mounts: m, Dir: s.store.Root}, held, probeTimeout)
	if err == nil && result.TimedOut {
		return errors.New("mounting one takes too long")
	}
	return err
}

func (s *Setup) mountsIn(dir string) (*mounts, error) {
	m := &mounts{Root: s.store.Root, Upper: filepath.Join(dir, "upper"), Work: filepath.Join(dir, "work"), Network: s.options.Network}
	m.ReadOnly = s.repositoriesOutside() // the overlay does not cover them
	return m, errors.Join(os.Mkdir(m.Upper, 0o700), os.Mkdir(m.Work, 0o700))
}

// runOverlay lays the difference over the project, as the layer that also takes the command's writes.
func (s *Setup) runOverlay(ctx context.Context, d *difference, j job, dir string) (Result, error) {
	var err error
	if j.Mounts, err = s.mountsIn(dir); err == nil {
		err = fillLayer(j.Mounts.Upper, d)
	}
	if err != nil {
		return Result{}, fmt.Errorf("cannot lay out the snapshot: %w", err)
	}
	return launch(ctx, j, s.scratch, s.options.Timeout)
}

func fillLayer(upper string, d *difference) error {
	if err := d.write(upper); err != nil {
		return err
	}
	for path := range d.hidden {
		if err := whiteout(filepath.Join(upper, path)); err != nil {
			return err
		}
	}
	return setModes(upper, d.folders)
}

// whiteout makes the one device node that takes no privilege: it hides a name in the layer below.
func whiteout(path string) error {
	if err := unix.Mknod(path, unix.S_IFCHR, 0); err != nil {
		return &fs.PathError{Op: "make a whiteout at", Path: path, Err: err}
	}
	return nil
}

// Trial mounts an overlay on the project and runs nothing in it. It returns what
// stands in the way, which is why a Plan would choose a copy, or nil.
func Trial(st *store.Store) error {
	if !entered {
		return errors.New("this program does not call isolate.Enter")
	}
	return (&Setup{store: st}).probe()
}
