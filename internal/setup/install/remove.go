package install

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"timemachine/internal/engine/store"
	"timemachine/internal/engine/watch"
	"timemachine/internal/setup/manual"
)

// Installed reports whether install has written anything for these programs.
// Any folder next to theirs has the same Dir, so one of an unusual name must be
// the one that the plugin starts.
func (m Marketplace) Installed() bool {
	if m.usualBin() {
		return m.written()
	}
	launcher := readSmall(filepath.Join(m.Dir, "plugin", launcherFile))
	return m.written() && strings.Contains(string(launcher), m.launcherSetting())
}

// Remove deletes what install wrote, and returns the files. Programs that were
// put in Bin by other means, such as a package manager, stay.
func (m Marketplace) Remove() ([]string, error) {
	if !m.Installed() {
		return nil, nil
	}
	// An installation without a sound list is known by a file that is about to go.
	r := m.receipt()
	if r.Note != signature {
		if err := m.save(r); err != nil {
			return nil, err
		}
	}
	// Claude Code generates these in the folder of a plugin that it runs in place.
	for _, generated := range []string{".claude-plugin/types", "tsconfig.json"} {
		if err := os.RemoveAll(filepath.Join(m.Dir, "plugin", generated)); err != nil {
			return nil, err
		}
	}
	removed, err := m.remove(slices.Concat(r.Manual, manual.Names(), r.Plugin, pluginNames(), r.Programs))
	if err != nil {
		return removed, err
	}
	_ = os.Remove(staged(m.receiptFile())) // there is one only if an install was cut off
	if err := os.Remove(m.receiptFile()); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return removed, err
	}
	m.prune(m.Dir)
	return removed, nil
}

// StopWatchers ends those of the stores' watchers that were started from Bin,
// and counts them.
func (m Marketplace) StopWatchers(ctx context.Context, stores []*store.Store) (stopped int, err error) {
	for _, st := range stores {
		state := watch.Ask(ctx, st)
		if !state.Running {
			continue
		}
		// Only Linux has watchers. The link still names the folder once the program is deleted.
		program, _ := os.Readlink(fmt.Sprintf("/proc/%d/exe", state.PID))
		if filepath.Dir(program) != m.Bin {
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
