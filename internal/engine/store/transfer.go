package store

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"timemachine/internal/base/disk"
	"timemachine/internal/base/fail"
	"timemachine/internal/engine/snapshot"
	"timemachine/internal/git/object"
)

// take moves a share of another store into this one. After a kill, every session
// is whole in one of the two, and taking the share again finishes the job.
func (st *Store) take(ctx context.Context, from share) error {
	old := &Store{Root: from.root(), Dir: from.dir, DB: object.Open(filepath.Join(from.dir, "shadow.git"))}
	defer old.DB.Close()
	return old.exclusively(ctx, func() error {
		if from.earlier == whole {
			for _, dir := range disk.List(old.Path(PulledName)) {
				_ = os.Mkdir(st.Path(PulledName), disk.FolderPerm)
				_ = os.Rename(dir, st.Path(PulledName, filepath.Base(dir))) // one that was pulled here too stays as it is
			}
		}
		if from.earlier == whole && !disk.Exists(st.Dir) {
			return st.rename(from.marker)
		}
		if !disk.Exists(st.Dir) {
			if err := st.create(disk.Identity{}); err != nil {
				return err
			}
		}
		return st.exclusively(ctx, func() error { return st.merge(old, from) })
	})
}

// exclusively runs do while no snapshot, restore or clean-up uses the store.
func (st *Store) exclusively(ctx context.Context, do func() error) error {
	for _, take := range []func(context.Context) (*os.File, error){st.LockUpkeep, st.Lock} {
		lock, err := take(ctx)
		if err != nil {
			return err
		}
		defer lock.Close()
	}
	return do()
}

// rename makes the whole of m's store this one. Its watcher finds its socket gone, and ends.
func (st *Store) rename(m *marker) error {
	m.moveTo(st.Root)
	m.Folder = disk.Identify(st.Root)
	if err := m.write(); err != nil {
		return err
	}
	if err := os.Rename(m.dir, st.Dir); err != nil {
		return err
	}
	return disk.Sync(filepath.Dir(st.Dir))
}

func (m *marker) moveTo(root string) {
	m.leave(m.Root)
	m.Root = snapshot.Name(root)
	m.Was = slices.DeleteFunc(m.Was, func(was snapshot.Name) bool { return was == m.Root })
}

// leave adds paths to Was, each once.
func (m *marker) leave(paths ...snapshot.Name) {
	m.Was = append(slices.DeleteFunc(m.Was, func(was snapshot.Name) bool { return slices.Contains(paths, was) }), paths...)
}

// merge brings over objects, then refs, then timelines, so no step is ever without its snapshot.
func (st *Store) merge(old *Store, from share) error {
	sessions := from.sessions()
	if from.earlier != whole {
		sessions = slices.DeleteFunc(sessions, func(id string) bool { return !slices.Contains(from.Earlier[from.earlier].Sessions, id) })
	}
	if disk.Exists(old.JournalFile()) {
		return fail.Refused("a restore in %s is unfinished", old.Root).
			Hint("first finish it there, with: %s", fail.TM("restore", "--continue", "--yes", "-C", old.Root))
	}
	own, err := readMarker(st.Dir)
	if err != nil {
		return err
	}
	own.leave(slices.DeleteFunc(append(slices.Clone(from.Was), from.Root), func(was snapshot.Name) bool { return was == own.Root })...)
	names := st.freeNames(sessions)
	if from.earlier == whole {
		for _, e := range from.Earlier {
			kept := earlierFolder{Folder: e.Folder}
			for _, id := range e.Sessions {
				if names[id] != "" {
					kept.Sessions = append(kept.Sessions, names[id])
				}
			}
			own.Earlier = append(own.Earlier, kept)
		}
	}
	if err := errors.Join(own.write(), st.linkObjects(old), os.MkdirAll(st.Path("sessions"), disk.FolderPerm)); err != nil {
		return err
	}
	if err := st.copyRefs(old, names); err != nil {
		return err
	}
	for _, id := range sessions {
		if err := os.Rename(old.Path("sessions", id), st.Path("sessions", names[id])); err != nil {
			return err
		}
	}
	if err := errors.Join(disk.Sync(st.Path("sessions")), disk.Sync(st.Dir)); err != nil {
		return err
	}
	if from.earlier == whole && !disk.Exists(old.Path(DamagedName)) {
		// Under this name, the next clean-up removes what a kill leaves.
		trash := filepath.Join(filepath.Dir(old.Dir), NewPrefix+filepath.Base(old.Dir))
		return errors.Join(disk.RemoveAll(trash), os.Rename(old.Dir, trash), disk.RemoveAll(trash))
	}
	if from.earlier == whole {
		from.Folder, from.Earlier = disk.Identity{}, nil
	} else {
		from.Earlier = slices.Delete(from.Earlier, from.earlier, from.earlier+1)
	}
	// Each store now has content that only the other needs.
	return errors.Join(os.WriteFile(old.Path(OwedName), nil, disk.FilePerm), os.WriteFile(st.Path(OwedName), nil, disk.FilePerm), from.write())
}

// freeNames says what each session will be called here. One whose name is taken gets a number.
func (st *Store) freeNames(sessions []string) map[string]string {
	const longest = 100 // leaves room for the number
	names := map[string]string{}
	for _, id := range sessions {
		name := id
		for n := 2; disk.Exists(st.Path("sessions", name)) || name != id && slices.Contains(sessions, name); n++ {
			name = fmt.Sprintf("%.*s-%d", longest, id, n)
		}
		names[id] = name
	}
	return names
}

// linkObjects shares old's objects by hard links, which take no room. Objects never change.
func (st *Store) linkObjects(old *Store) error {
	if disk.Exists(old.Path(KeptName)) && !disk.Exists(st.Path(KeptName, "HEAD")) {
		if err := object.Init(st.Path(KeptName)); err != nil {
			return err
		}
	}
	for _, repo := range []string{"shadow.git", KeptName} {
		for _, dir := range disk.List(old.Path(repo, "objects")) {
			name := filepath.Base(dir)
			if len(name) != 2 && name != "pack" {
				continue
			}
			if err := linkFiles(dir, st.Path(repo, "objects", name)); err != nil {
				return err
			}
		}
		if objects := st.Path(repo, "objects"); disk.Exists(objects) {
			if err := disk.Sync(objects); err != nil {
				return err
			}
		}
	}
	return nil
}

func linkFiles(from, to string) error {
	entries, err := os.ReadDir(from)
	if err = errors.Join(err, os.MkdirAll(to, disk.FolderPerm)); err != nil {
		return err
	}
	for _, e := range slices.Backward(entries) { // a pack before its index
		if filepath.Base(from) == "pack" && !strings.HasPrefix(e.Name(), "pack-") {
			continue
		}
		if err := os.Link(filepath.Join(from, e.Name()), filepath.Join(to, e.Name())); err != nil && !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
	return disk.Sync(to)
}

func (st *Store) copyRefs(old *Store, names map[string]string) error {
	refs, err := old.DB.Refs(RefPrefix)
	if err != nil {
		return err
	}
	for ref, id := range refs {
		if session, rest, _ := strings.Cut(strings.TrimPrefix(ref, RefPrefix), "/"); names[session] != "" {
			if err := st.DB.SetRef(RefPrefix+names[session]+"/"+rest, id); err != nil {
				return err
			}
		}
	}
	return st.DB.PackRefs(func(string, object.ID) bool { return false }) // which makes them durable
}
