package isolate

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"golang.org/x/sys/unix"

	"timemachine/internal/base/disk"
	"timemachine/internal/base/vcs"
	"timemachine/internal/engine/relocate"
	"timemachine/internal/engine/snapshot"
	"timemachine/internal/git/gitcopy"
	"timemachine/internal/git/object"
)

const permBits = 0o7777

// mirror keeps a copy of the project. A file is copied once, and again only
// after it has changed on either side.
type mirror struct {
	pathRewriter
	links   []string
	copied  map[string][2]stamp        // the original and its copy, as they were then
	sources map[string]*gitcopy.Source // the repositories inside the project, once read

	// These last for one update.
	diff    *difference
	covered map[string]bool
	modes   map[string]fs.FileMode
	fresh   time.Time
	nested  []string // the folders that have a .git
}

// stamp changes whenever a file does.
type stamp struct {
	inode        uint64
	size         int64
	mtime, ctime unix.Timespec
}

func stampOf(st *unix.Stat_t) stamp { return stamp{st.Ino, st.Size, st.Mtim, st.Ctim} }

func newMirror(m pathRewriter, links []string) *mirror {
	return &mirror{pathRewriter: m, links: links, copied: map[string][2]stamp{}, sources: map[string]*gitcopy.Source{}}
}

// update makes the copy the project with a difference applied, whatever an earlier run did to it.
// It leaves the folders writable, with their true modes in m.modes.
func (m *mirror) update(ctx context.Context, d *difference) error {
	m.diff, m.covered, m.modes, m.fresh = d, map[string]bool{}, map[string]fs.FileMode{}, time.Now()
	m.nested = nil
	err := d.now.Walk(nil, func(path string, _ snapshot.File) error {
		m.covered[path] = true
		return nil
	})
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(m.To), 0o700); err != nil {
		return err
	}
	if err := m.folder(ctx, ""); err != nil {
		return err
	}
	if err := d.write(m.To); err != nil {
		return err
	}
	for path, f := range d.files {
		if f.Mode == object.Symlink {
			if err := m.symlink(path, filepath.Join(m.To, path)); err != nil {
				return err
			}
		} else if err := m.repoint(filepath.Join(m.To, path)); err != nil {
			return err
		}
	}
	maps.Copy(m.modes, d.folders)
	return nil
}

func (m *mirror) folder(ctx context.Context, dir string) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	to := filepath.Join(m.To, dir)
	if err := makeFolder(to); err != nil {
		return err
	}
	entries, err := os.ReadDir(filepath.Join(m.From, dir))
	if err != nil && !outOfReach(err) {
		return err
	}
	kept := make(map[string]bool, len(entries))
	for _, entry := range entries {
		if entry.Name() == vcs.Git && dir != "" {
			m.nested = append(m.nested, dir)
		}
		if kept[entry.Name()], err = m.entry(ctx, snapshot.Join(dir, entry.Name())); err != nil {
			return err
		}
	}
	present, err := os.ReadDir(to)
	if err != nil {
		return err
	}
	for _, entry := range present {
		if !kept[entry.Name()] {
			if err := disk.RemoveAll(filepath.Join(to, entry.Name())); err != nil {
				return err
			}
		}
	}
	return nil
}

// outOfReach is the error for a path that the command could not have read either.
func outOfReach(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission)
}

// makeFolder leaves a real, writable folder at path.
func makeFolder(path string) error {
	if info, err := os.Lstat(path); err == nil && info.IsDir() {
		return os.Chmod(path, 0o700)
	}
	if err := disk.RemoveAll(path); err != nil {
		return err
	}
	return os.Mkdir(path, 0o700)
}

// entry copies one path, and reports whether it belongs in the copy.
func (m *mirror) entry(ctx context.Context, path string) (bool, error) {
	from, to := filepath.Join(m.From, path), filepath.Join(m.To, path)
	var st unix.Stat_t
	if vcs.Reserves(snapshot.Base(path)) || m.diff.displaced(path) || unix.Lstat(from, &st) != nil {
		return false, nil
	}
	_, wantsFolder := m.diff.folders[path]
	switch kind := st.Mode & unix.S_IFMT; {
	case wantsFolder && kind != unix.S_IFDIR:
		return false, nil
	case slices.Contains(m.links, path) && !wantsFolder:
		return true, errors.Join(disk.RemoveAll(to), os.Symlink(from, to))
	case kind == unix.S_IFDIR:
		if m.diff.now.Manifest().Skipped[snapshot.Name(path)] == snapshot.Worktree {
			return false, nil
		}
		m.modes[path] = fs.FileMode(st.Mode & permBits)
		return true, m.folder(ctx, path)
	case kind == unix.S_IFLNK:
		return true, m.symlink(path, from)
	case kind == unix.S_IFREG:
		err := m.file(path, &st)
		if outOfReach(err) {
			return false, nil
		}
		return true, err
	}
	return false, nil
}

// symlink gives the copy's path the target of the link at source, moved.
func (m *mirror) symlink(path, source string) error {
	target, err := os.Readlink(source)
	if err != nil {
		return err
	}
	to := filepath.Join(m.To, path)
	return errors.Join(disk.RemoveAll(to), os.Symlink(m.Link(path, target), to))
}

func (m *mirror) file(path string, original *unix.Stat_t) error {
	from, to := filepath.Join(m.From, path), filepath.Join(m.To, path)
	var st unix.Stat_t
	current := unix.Lstat(to, &st) == nil && m.copied[path] == [2]stamp{stampOf(original), stampOf(&st)}
	if current && !m.covered[path] {
		return nil
	}
	if !current {
		if err := disk.RemoveAll(to); err != nil {
			return err
		}
		if err := disk.Clone(from, to); err != nil {
			return err
		}
		var err error
		if m.covered[path] {
			err = m.repoint(to)
		} else if relocate.HoldsPaths(m.From, path) {
			_, err = m.Redirect(to)
		}
		if err != nil {
			return err
		}
		if err := os.Chmod(to, fs.FileMode(original.Mode).Perm()); err != nil {
			return err
		}
	}
	// What was built in the project may have its path compiled in, so every source is newer.
	mtime := m.fresh
	if !m.covered[path] {
		mtime = time.Unix(original.Mtim.Unix())
	}
	if err := errors.Join(os.Chtimes(to, mtime, mtime), unix.Lstat(to, &st)); err != nil {
		return err
	}
	m.copied[path] = [2]stamp{stampOf(original), stampOf(&st)}
	return nil
}
