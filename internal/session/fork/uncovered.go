package fork

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"timemachine/internal/base/disk"
	"timemachine/internal/base/fail"
	"timemachine/internal/base/parallel"
	"timemachine/internal/base/sqlite"
	"timemachine/internal/base/vcs"
	"timemachine/internal/engine/relocate"
	"timemachine/internal/engine/snapshot"
	"timemachine/internal/engine/store"
	"timemachine/internal/git/gitrepo"
	"timemachine/internal/git/object"
	"timemachine/internal/session/timeline"
)

// survey finds what the project has now and the snapshot could not have held.
// By the rules of the step's own time, anything else that the snapshot lacks did not exist.
type survey struct {
	*maker
	coverage *snapshot.Coverage
	covered  map[string]snapshot.File
	// runs are the files to copy, a few of one folder at a time.
	runs [][]string
}

const maxRun = 64

// addUncovered copies ignored and skipped files as they are now, and finds the nested repositories.
func (m *maker) addUncovered(ctx context.Context) error {
	s := &survey{maker: m, coverage: m.state.Coverage(), covered: map[string]snapshot.File{}}
	err := m.state.Walk(nil, func(path string, f snapshot.File) error {
		if s.covered[path] = f; f.Mode == object.Symlink {
			return s.checkLink(path)
		}
		return nil
	})
	if err == nil {
		err = s.folder(ctx, "", false)
	}
	if err == nil {
		err = s.copyAll(ctx)
	}
	m.made.Copied = slices.DeleteFunc(m.made.Copied, func(path snapshot.Name) bool { return !disk.Exists(filepath.Join(m.staged, string(path))) })
	for path, reason := range m.state.Manifest().Skipped {
		if reason == snapshot.Worktree {
			continue
		}
		outcome := "left out"
		if disk.Exists(filepath.Join(m.staged, string(path))) {
			outcome = "copied as it is now"
		}
		m.note(string(path), outcome+": not in the snapshot ("+reason+")")
	}
	slices.SortStableFunc(m.Notes, func(a, b timeline.Skip) int { return strings.Compare(a.Name(), b.Name()) })
	return err
}

// checkLink names a symlink of the step's own that does not do in the fork what it did. It stays exact.
func (s *survey) checkLink(path string) error {
	target, err := os.Readlink(filepath.Join(s.staged, path))
	if err != nil {
		return err
	}
	moved := s.move.Link(path, target)
	switch reached := store.Resolve(filepath.Join(s.Root, filepath.Dir(path), target)); {
	case moved == target, !filepath.IsAbs(target) && (reached == store.Resolve(moved) || snapshot.Within(reached, s.Top)):
	case snapshot.Within(moved, s.Root):
		s.note(path, "a symlink into the original: a write through it changes that project")
	default:
		s.note(path, "a relative symlink that leads elsewhere from here")
	}
	return nil
}

// folder lists a folder that the fork has. If it is new, the snapshot has nothing in it.
func (s *survey) folder(ctx context.Context, dir string, isNew bool) error {
	entries, err := os.ReadDir(filepath.Join(s.from.Root, dir))
	if errors.Is(err, fs.ErrPermission) {
		s.note(dir, "left out: unreadable")
	} else if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	var files []string
	for _, entry := range entries {
		path := snapshot.Join(dir, entry.Name())
		if _, covered := s.covered[path]; covered {
			continue
		}
		wanted, err := s.entry(ctx, path, entry, isNew)
		if err != nil {
			return err
		}
		if wanted {
			files = append(files, path)
		}
	}
	s.runs = slices.AppendSeq(s.runs, slices.Chunk(files, maxRun))
	return ctx.Err()
}

// entry reports whether a path that is no file of the snapshot is a file to copy. It enters a folder.
func (s *survey) entry(ctx context.Context, path string, entry fs.DirEntry, inNew bool) (wanted bool, err error) {
	if vcs.Reserves(entry.Name()) {
		s.repository(path)
		return false, nil
	}
	to := filepath.Join(s.staged, path)
	if !inNew {
		if info, err := os.Lstat(to); err == nil {
			if !info.IsDir() || !entry.IsDir() {
				return false, nil
			}
			return false, s.enter(ctx, path, info, false)
		}
		if gap, err := s.coverage.Gap(path, entry.IsDir()); gap == "" || s.NoIgnored {
			return false, err
		}
		// Today's log would be played into the step's database.
		if main := sqlite.Main(path); !s.covered[main].IsZero() && s.state.IsDatabase(s.covered[main]) {
			s.note(path, "left out: it belongs to today's "+snapshot.Base(main))
			return false, nil
		}
		s.made.Copied = append(s.made.Copied, snapshot.Name(path))
	}
	if !entry.IsDir() {
		return entry.Type().IsRegular() || entry.Type() == fs.ModeSymlink, nil
	}
	if info, err := entry.Info(); err == nil { // or else it has just gone
		return false, s.enter(ctx, path, info, true)
	}
	return false, nil
}

func (s *survey) enter(ctx context.Context, dir string, info fs.FileInfo, isNew bool) (err error) {
	to := filepath.Join(s.staged, dir)
	if repo, ok := gitrepo.At(filepath.Join(s.from.Root, dir)); ok && repo.Linked() && (isNew || s.state.Manifest().SkipReason(dir) != "") {
		s.note(dir, "left out: a linked worktree")
		return nil
	}
	perm := info.Mode().Perm()
	switch {
	case isNew:
		s.modes[to], err = perm, os.Mkdir(to, 0o700)
	case perm&0o700 != 0o700:
		s.modes[to], err = perm, os.Chmod(to, 0o700)
	}
	if err != nil {
		return err
	}
	return s.folder(ctx, dir, isNew)
}

func (s *survey) repository(path string) {
	dir := snapshot.Parent(path)
	if repo, ok := gitrepo.At(filepath.Join(s.from.Root, dir)); !ok || snapshot.Base(path) != vcs.Git {
		s.note(path, "left out: only git repositories are copied")
	} else if dir != "" {
		s.nested = append(s.nested, repo)
	}
}

func (s *survey) copyAll(ctx context.Context) error {
	var mu sync.Mutex
	done, total := 0, 0
	for _, run := range s.runs {
		total += len(run)
	}
	return parallel.Each(ctx, s.runs, func(_ context.Context, run []string) error {
		for _, path := range run {
			repointed, err := s.copy(path)
			if err != nil && !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, fs.ErrPermission) {
				return fail.New("cannot copy an ignored file: %w", err).Hint("leave them out with --no-ignored")
			}
			mu.Lock()
			switch {
			case errors.Is(err, fs.ErrPermission):
				s.note(path, "left out: unreadable")
			case repointed:
				s.Repointed = append(s.Repointed, path)
				fallthrough
			case err == nil:
				s.Ignored++
			}
			if done++; s.Progress != nil {
				s.Progress(done, total)
			}
			mu.Unlock()
		}
		return nil
	})
}

// copy keeps a file's time, so that every source is newer than what was built in the original.
func (s *survey) copy(path string) (repointed bool, err error) {
	from, to := filepath.Join(s.from.Root, path), filepath.Join(s.staged, path)
	info, err := os.Lstat(from)
	if err != nil {
		return false, err
	}
	if info.Mode()&fs.ModeSymlink != 0 {
		target, err := os.Readlink(from)
		if err != nil {
			return false, err
		}
		moved := s.move.Link(path, target)
		return moved != target && snapshot.Within(moved, s.Root), os.Symlink(moved, to)
	}
	if err = disk.Clone(from, to); err == nil && relocate.HoldsPaths(s.from.Root, path) {
		repointed, err = s.move.Redirect(to)
	}
	if err != nil {
		return false, err
	}
	return repointed, errors.Join(os.Chmod(to, info.Mode().Perm()), os.Chtimes(to, time.Time{}, info.ModTime()))
}

// closeFolders sets their modes, children first, since a folder's may shut us out of it.
func (m *maker) closeFolders() error {
	for _, dir := range slices.Backward(slices.Sorted(maps.Keys(m.modes))) {
		if err := syscall.Chmod(dir, uint32(m.modes[dir])); err != nil {
			return &fs.PathError{Op: "chmod", Path: dir, Err: err}
		}
	}
	return nil
}
