package install

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"timemachine/internal/base/disk"
	"timemachine/internal/engine/store"
	"timemachine/internal/engine/watch"
	"timemachine/internal/setup/manual"
)

// Installed reports whether install has written anything for these programs.
// Any folder next to theirs has the same Dir, so one of an unusual name must be
// the one that the plugin starts.
func (in Installation) Installed() bool {
	if in.usualBin() {
		return in.written()
	}
	launcher := readSmall(filepath.Join(in.Dir, "plugin", LauncherFile))
	return in.written() && strings.Contains(string(launcher), in.launcherSetting())
}

// Remove deletes what install wrote, and returns the files. Programs that were
// put in Bin by other means, such as a package manager, stay.
func (in Installation) Remove() ([]string, error) {
	if !in.Installed() {
		return nil, nil
	}
	// An installation without a sound list is known by a file that is about to go.
	r := in.receipt()
	if r.Note != Signature {
		if err := in.save(r); err != nil {
			return nil, err
		}
	}
	removed, err := in.remove(slices.Concat(r.Manual, manual.Names(), r.Plugin, pluginNames(), r.Programs))
	if err != nil {
		return removed, err
	}
	_ = os.Remove(staged(in.receiptFile())) // there is one only if an install was cut off
	if err := disk.Remove(in.receiptFile()); err != nil {
		return removed, err
	}
	in.prune(in.Dir)
	return removed, nil
}

// StopWatchers ends those of the stores' watchers that were started from Bin,
// and counts them.
func (in Installation) StopWatchers(ctx context.Context, stores []*store.Store) (stopped int, err error) {
	for _, st := range stores {
		state := watch.Ask(ctx, st)
		if !state.Running {
			continue
		}
		// Only Linux has watchers. The link still names the folder once the program is deleted.
		program, _ := os.Readlink(fmt.Sprintf("/proc/%d/exe", state.PID))
		if filepath.Dir(program) != store.Resolve(in.Bin) {
			continue
		}
		if _, failure := watch.Stop(ctx, st); failure != nil {
			err = errors.Join(err, failure)
		} else {
			stopped++
		}
	}
	return stopped, err
}
