package doctor

import (
	"errors"
	"fmt"
	"strings"

	"timemachine/internal/engine/capture"
	"timemachine/internal/engine/scan"
	"timemachine/internal/engine/snapshot"
	"timemachine/internal/engine/store"
	"timemachine/internal/engine/watch"
)

// largeProject is the number of files from which a scan at every call is felt.
const largeProject = 5000

// suggestWatchman speaks up for a large project that scans for want of it.
func suggestWatchman(c *Check, st *store.Store, state *watch.State, restart string) {
	if strings.HasSuffix(state.Reason, watch.NoWatchman) && isLarge(st) {
		c.Add(Warning, "no_watchman", fmt.Sprintf("every snapshot scans %d files or more; with Watchman it would look only at those that changed", largeProject),
			"install it with: brew install watchman, or: apt install watchman", "then "+restart)
	}
}

func isLarge(st *store.Store) bool {
	opened, err := store.Open(st.Settings, st.Root)
	if err != nil {
		return false
	}
	defer opened.Close()
	last, err := snapshot.Load(opened.DB, scan.CachedSnapshot(st.Path("cache", capture.IndexName)))
	if err != nil {
		return false
	}
	files, enough := 0, errors.New("enough")
	return errors.Is(last.Walk(nil, func(string, snapshot.File) error {
		if files++; files >= largeProject {
			return enough
		}
		return nil
	}), enough)
}
