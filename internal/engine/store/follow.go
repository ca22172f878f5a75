package store

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"timemachine/internal/base/disk"
)

const (
	// followWait is how long a hook may wait for whoever is using a history that has to move.
	followWait = 3 * time.Second
	// The search for a folder that has left looks this deep, and at this many folders.
	searchDepth, searchBudget = 3, 2000
)

// share is the sessions of one folder in a store: all of them, or those of an earlier folder.
type share struct {
	*marker
	earlier int // an index of Earlier, or whole
}

const whole = -1

// sharesOf finds the history of the folder id, now at root, in the stores of other paths.
func sharesOf(all []*marker, id disk.Identity, root string) (shares []share) {
	for _, m := range all {
		earlier := slices.IndexFunc(m.Earlier, func(e earlierFolder) bool { return e.Folder == id })
		// A folder that is still at its old path, as through a bind mount, has not moved.
		if id.Known() && (m.Folder == id || earlier != whole) && m.root() != root && !standsAt(m.root(), id) {
			shares = append(shares, share{m, earlier})
		}
	}
	return shares
}

// standsAt is false for a symlink that was left in the folder's place.
func standsAt(path string, id disk.Identity) bool {
	return disk.Identify(path) == id && disk.SameName(Resolve(path), path)
}

// follow makes the store that of the folder now at its root. The history of
// a folder that has left goes after it, and that of one that has come is fetched.
func (st *Store) follow(exists bool) error {
	id, parent := disk.Identify(st.Root), filepath.Dir(st.Dir)
	if !exists && sharesOf(markers(parent), id, st.Root) == nil {
		return nil
	}
	return st.moving(followWait, func(ctx context.Context) error {
		if own, err := readMarker(st.Dir); err == nil && own.replaced() {
			if err := st.sendAfter(ctx, own.Folder); err != nil {
				return err
			}
		}
		return st.gather(ctx, sharesOf(markers(parent), id, st.Root))
	})
}

// sendAfter gives the folder id, which has left the root, its history if it can be found.
func (st *Store) sendAfter(ctx context.Context, id disk.Identity) error {
	root, parent := st.search(id), filepath.Dir(st.Dir)
	if root == "" {
		return nil
	}
	to := At(st.Settings, root)
	if filepath.Dir(to.Dir) != parent {
		return nil
	}
	return to.gather(ctx, sharesOf(markers(parent), id, root))
}

// moving runs do while no other history beside this one changes its place.
func (st *Store) moving(wait time.Duration, do func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(context.Background(), wait)
	defer cancel()
	lock, err := disk.LockReadOnly(ctx, filepath.Dir(st.Dir))
	if err != nil {
		return err
	}
	defer lock.Close()
	return do(ctx)
}

// gather takes in the shares. It notes the folder last, so that the next Open finishes what a kill cut off.
func (st *Store) gather(ctx context.Context, shares []share) error {
	own, err := readMarker(st.Dir)
	if err != nil && disk.Exists(st.Dir) {
		return err
	}
	if own != nil && len(shares) > 0 && own.replaced() {
		own.retire()
		if err := own.write(); err != nil {
			return err
		}
	}
	for _, from := range shares {
		if err := st.take(ctx, from); err != nil {
			return err
		}
	}
	if !disk.Exists(st.Dir) {
		return nil
	}
	if own, err = readMarker(st.Dir); err != nil {
		return err
	}
	id := disk.Identify(st.Root)
	if own.Folder == id {
		return nil
	}
	if len(shares) == 0 && own.replaced() {
		own.retire()
	}
	own.Folder = id
	own.Earlier = slices.DeleteFunc(own.Earlier, func(e earlierFolder) bool { return e.Folder == id })
	return own.write()
}

// search looks for the folder id, which has left the root: above the hints and the
// current folder, then below the root's parent and grandparent. It returns "" if it is not there.
func (st *Store) search(id disk.Identity, hints ...string) string {
	if !id.Known() {
		return ""
	}
	for _, hint := range append(hints, ".") {
		for at := Resolve(hint); at != filepath.Dir(at); at = filepath.Dir(at) {
			if disk.Identify(at) == id {
				return at
			}
		}
	}
	budget, searched := searchBudget, st.Root
	for rises, top := 0, st.Root; rises < 2 && top != st.Settings.Home && filepath.Dir(top) != "/"; searched = top {
		if top = filepath.Dir(top); !disk.IsFolder(top) {
			continue
		}
		rises++
		level := []string{top}
		// Listing the folders in a home folder makes macOS ask the user for permission.
		for depth := 0; depth < searchDepth && (depth == 0 || top != st.Settings.Home); depth++ {
			var next []string
			for _, dir := range level {
				for _, sub := range subfolders(dir) {
					if disk.Identify(sub) == id {
						return Resolve(sub)
					} else if budget--; budget == 0 {
						return ""
					} else if sub != st.Settings.Home && (sub != searched || sub == st.Root) {
						next = append(next, sub)
					}
				}
			}
			level = next
		}
	}
	return ""
}

// subfolders leaves out hidden ones: a project in the trash is deleted, not moved.
func subfolders(dir string) (paths []string) {
	entries, _ := os.ReadDir(dir) // what cannot be listed is not searched
	for _, e := range entries {
		if e.IsDir() && !strings.HasPrefix(e.Name(), ".") {
			paths = append(paths, filepath.Join(dir, e.Name()))
		}
	}
	return paths
}

// Relocate returns a folder that is gone under the name that it has since the project moved.
func (st *Store) Relocate(dir string) string {
	for _, was := range st.Was {
		if inside(dir, string(was)) && !disk.Exists(dir) {
			return st.Root + dir[len(was):]
		}
	}
	return dir
}

// movedTo returns where the project is that an agent knows as root, since it started
// there. That is root unless the folder is gone, or the agent's shell in cwd went along with it.
func (st *Store) movedTo(cwd, session string) string {
	gone := !disk.IsFolder(st.Root)
	if st.Dir == "" || !gone && inside(cwd, st.Root) {
		return st.Root
	}
	own, _ := readMarker(st.Dir)
	if own != nil && (gone || own.replaced()) {
		if to := st.search(own.Folder, cwd); to != "" && (gone || inside(cwd, to)) {
			return to
		}
	}
	if gone && own != nil {
		return st.Root
	}
	holds := func(dir string) bool { return session != "" && disk.Exists(filepath.Join(dir, "sessions", session)) }
	if !gone && holds(st.Dir) {
		return st.Root
	}
	var found *marker
	for _, m := range markers(filepath.Dir(st.Dir)) {
		// Of several that once had this path, the agent's is the one with its session.
		if m.cameFrom(st.Root) && (holds(m.dir) && (gone || inside(cwd, m.root())) || gone && found == nil) {
			found = m
		}
	}
	if found == nil {
		return st.Root
	}
	if !disk.IsFolder(found.root()) { // it has moved again
		return At(st.Settings, found.root()).movedTo(cwd, session)
	}
	return found.root()
}
