// Package store lays out one project's history on disk and guards the way in.
package store

import (
	"cmp"
	"context"
	"crypto/sha1"
	"encoding/hex"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"timemachine/internal/base/disk"
	"timemachine/internal/base/fail"
	"timemachine/internal/engine/settings"
	"timemachine/internal/engine/snapshot"
	"timemachine/internal/git/object"
)

// Format is the version of the layout that this release writes.
const Format = 1

const (
	// RefPrefix begins the name of every ref of ours. A session's id follows it.
	RefPrefix = "refs/tm/"
	// NewPrefix begins the name of a store's folder until it is whole.
	NewPrefix = disk.TempPrefix + owner + "-"
	// RepairPrefix begins the name of a repair's folder in tmp, which is in use only under LockUpkeep.
	RepairPrefix = "repair-"
	// DamagedName is the folder of what a repair took out of use but would not delete.
	DamagedName = "damaged"
	// KeptName is the folder of the copies of ignored files.
	KeptName = "kept"
	// PulledName is the folder of other people's sessions, each with its own objects.
	PulledName = "pulled"
	// OwedName exists from the removal of a session until its content is gone, so
	// that the next clean-up finishes one that was killed.
	OwedName = "gc.owed"
)

// ErrNone means that nothing was ever recorded for the project.
var ErrNone = errors.New("nothing has been recorded")

// ErrNewer means that a later release wrote the store.
var ErrNewer = errors.New("newer format")

// Store is one project's history.
type Store struct {
	Root     string // the project, as Resolve gives it
	Dir      string
	Settings settings.Settings
	DB       *object.DB
	// Kept holds the copies of ignored files, apart from every snapshot.
	Kept *object.DB
	// Off says why the project gets a timeline but no snapshots; "" if it gets both.
	Off string
	// Was lists the paths that the project had before it moved.
	Was []snapshot.Name
	// Unfollowed says why some of a moved project's history is not here yet. Every Open tries again.
	Unfollowed error
	// Progress, if set, is told how many files a snapshot has read, and has to.
	Progress func(done, total int)
	// Borrowed has, by the name that they go by here, the sessions that a fork reads from its originals.
	Borrowed map[string]Loan
}

// Loan is a session of another project.
type Loan struct {
	Root, Dir string
	Pulled    bool
	// Shows reports whether the step of this number and time came before the fork.
	Shows func(n int, at time.Time) bool
}

// At says where root's store is or would be, without opening it.
func At(s settings.Settings, root string) *Store {
	st := &Store{Root: root, Settings: s}
	parent := s.StoreDir
	switch {
	case root == s.Home || root == "/":
		st.Off = "the home folder and / are not snapshotted; work in a project's own folder"
	case s.StoreDirProblem != "":
		st.Off = s.StoreDirProblem
	case parent == "":
		st.Off = "HOME is not set, so the store has no folder"
	case inside(Resolve(parent), root):
		st.Off = "the store " + parent + " is inside the project; set storeDir to a folder outside it"
		// Recording writes nothing in the project, so the timeline goes to the usual place.
		if parent = s.Dir; parent != "" && inside(Resolve(parent), root) {
			parent = ""
		}
	}
	if parent != "" {
		st.Dir = folderIn(parent, root)
	}
	st.DB, st.Kept = object.Open(st.Path("shadow.git")), object.Open(st.Path(KeptName))
	return st
}

// Close lets go of the packs that were read. A process that outlives its use of the store must call it.
func (st *Store) Close() error { return errors.Join(st.DB.Close(), st.Kept.Close()) }

func folderName(root string) string {
	sum := sha1.Sum([]byte(root))
	name := cmp.Or(strings.Trim(filepath.Base(root), "/"), "root")
	return strings.ToValidUTF8(name[:min(len(name), 100)], "") + "-" + hex.EncodeToString(sum[:4])
}

// Open opens root's store, which follows the folder if that was moved. The error wraps ErrNone if there is none.
func Open(s settings.Settings, root string) (*Store, error) {
	st := At(s, root)
	err := st.open()
	switch {
	case !errors.Is(err, ErrNone):
		return st, err
	case st.Unfollowed != nil:
		return st, fail.New("the project has moved, and its history cannot follow yet: %w", st.Unfollowed).Hint("run this again, outside any sandbox")
	}
	return st, st.none()
}

// Create opens root's store, making it first if need be.
func Create(s settings.Settings, root string) (*Store, error) {
	st := At(s, root)
	return st, st.Make()
}

// Make is Create for a store that At has placed.
func (st *Store) Make() error {
	if err := st.open(); !errors.Is(err, ErrNone) {
		return err
	}
	var folder disk.Identity
	if st.Unfollowed == nil { // otherwise record anyway, and let a later Open fetch the rest
		folder = disk.Identify(st.Root)
	}
	if err := st.create(folder); err != nil {
		return fail.New("cannot create the store %s: %w", st.Dir, err).Hint("make it writable, or set storeDir to another folder")
	}
	_, err := st.check()
	return err
}

func (st *Store) open() error {
	own, err := st.check()
	if err != nil && !errors.Is(err, ErrNone) {
		return err
	}
	if id := disk.Identify(st.Root); !id.Known() || own != nil && own.Folder == id {
		return err
	}
	st.Unfollowed, st.Was = st.follow(own != nil), nil
	_, err = st.check()
	return err
}

// create builds the folder under another name and renames it into place, so a
// folder without our marker is never one that we left half made.
func (st *Store) create(folder disk.Identity) error {
	parent := filepath.Dir(st.Dir)
	grown := []string{parent} // the folders that gain a name
	for dir := parent; !disk.Exists(dir); dir = filepath.Dir(dir) {
		grown = append(grown, filepath.Dir(dir))
	}
	if err := os.MkdirAll(parent, disk.FolderPerm); err != nil {
		return err
	}
	tmp, err := os.MkdirTemp(parent, NewPrefix)
	if err != nil {
		return err
	}
	defer os.RemoveAll(tmp)
	if err := object.Init(filepath.Join(tmp, "shadow.git")); err != nil {
		return err
	}
	m := marker{Tool: owner, Format: Format, Root: snapshot.Name(st.Root), Folder: folder, dir: tmp}
	if err := m.write(); err != nil {
		return err
	}
	if err := os.Rename(tmp, st.Dir); err != nil && !disk.Exists(st.Dir) {
		return err
	}
	for _, dir := range grown {
		_ = disk.Sync(dir) // a folder that cannot be read or synced can still hold a store
	}
	return nil
}

func (st *Store) check() (*marker, error) {
	if st.Dir == "" {
		hint := "set TM_STORE_DIR to an absolute path outside the project"
		if st.Settings.Home == "" {
			hint = "set HOME, or " + hint
		}
		return nil, fail.New("there is no folder outside %s to keep its history in", st.Root).Hint("%s", hint)
	}
	if !disk.Exists(st.Dir) {
		return nil, ErrNone
	}
	m, err := readMarker(st.Dir)
	if err != nil {
		return nil, err
	}
	if root := m.root(); root != st.Root && disk.Spell(root) != st.Root {
		return nil, fail.Refused("%s holds the history of %s, not of %s", st.Dir, root, st.Root).Hint("set storeDir to another folder")
	}
	st.Was = m.Was
	return m, nil
}

// Repair is the command that mends a damaged store.
func Repair() fail.Command { return fail.TM("verify", "--repair") }

// CheckRepository fails if the folders that hold the snapshots were deleted.
// Only a repair makes them again, since the caches still vouch for what they held.
func (st *Store) CheckRepository() error {
	objects := filepath.Join(st.DB.Dir(), "objects")
	if _, err := os.Lstat(objects); errors.Is(err, fs.ErrNotExist) {
		return fail.New("the store's snapshots are gone: there is no %s", objects).
			Hint("run: %s", Repair()).Hint("or, if that folder was only moved, put it back")
	}
	return nil
}

// Path names a file in the store.
func (st *Store) Path(names ...string) string {
	return filepath.Join(st.Dir, filepath.Join(names...))
}

// CacheFile names a disposable file, and makes its folder if that was deleted.
func (st *Store) CacheFile(name string) string {
	_ = os.Mkdir(st.Path("cache"), disk.FolderPerm) // the write that follows reports any trouble
	return st.Path("cache", name)
}

// ReposFile remembers the project's repositories, also those that are gone.
func (st *Store) ReposFile() string { return st.Path("repos.json") }

// JournalFile exists from a restore's first write to its last.
func (st *Store) JournalFile() string { return st.Path("restore.json") }

// Unfinished reports whether a restore was cut off.
func (st *Store) Unfinished() bool { return disk.Exists(st.JournalFile()) && !st.Busy() }

// Lock keeps out every other snapshot, restore and pruning until the file is
// closed. Take it before any session's lock.
func (st *Store) Lock(ctx context.Context) (*os.File, error) {
	return disk.Lock(ctx, st.Path("lock"))
}

// LockReadOnly is Lock for a process that may not write to the store.
func (st *Store) LockReadOnly(ctx context.Context) (*os.File, error) {
	return disk.LockReadOnly(ctx, st.Path("lock"))
}

// LockUpkeep keeps out other clean-ups and repairs, and no recorder, until the
// file is closed. Take it before Lock. Since its holder deletes, it refuses a
// store in which that would follow a symlink.
func (st *Store) LockUpkeep(ctx context.Context) (*os.File, error) {
	for _, name := range []string{"", "sessions", "tmp", "cache", DamagedName, KeptName, KeptName + "/incoming", KeptName + "/objects", "shadow.git", "shadow.git/incoming", "shadow.git/refs", "shadow.git/objects", "shadow.git/objects/pack"} {
		if info, err := os.Lstat(st.Path(name)); err == nil && info.Mode()&fs.ModeSymlink != 0 {
			return nil, fail.Refused("%s is a symlink, and nothing behind one is deleted", st.Path(name)).Hint("put the folder itself there; to keep history elsewhere, set storeDir")
		}
	}
	return disk.Lock(ctx, st.Path("gc.lock"))
}

// ProofLock is the file that a proof holds locked while it runs.
func (st *Store) ProofLock() string { return st.CacheFile("proof.lock") }

// Busy reports whether some process holds the lock.
func (st *Store) Busy() bool { return disk.Locked(st.Path("lock")) }

// Resolve makes path absolute. As much of it as exists gets its symlinks resolved and its
// spelling on disk, so that two resolved paths to one place are equal.
func Resolve(path string) string {
	if abs, err := filepath.Abs(path); err == nil {
		path = abs
	} else if pwd := os.Getenv("PWD"); filepath.IsAbs(pwd) {
		// A restore can delete the current folder. The shell still knows its name.
		path = filepath.Join(pwd, path)
	}
	if resolved, err := disk.RealPath(path); err == nil {
		return resolved
	}
	if parent := filepath.Dir(path); parent != path {
		return filepath.Join(Resolve(parent), filepath.Base(path))
	}
	return path
}

// Rel returns a resolved path as a snapshot names it; ok is false outside the project.
func (st *Store) Rel(path string) (rel string, ok bool) {
	if !inside(path, st.Root) {
		return "", false
	}
	return strings.TrimPrefix(path[len(st.Root):], "/"), true
}

func inside(path, dir string) bool {
	return path != "" && snapshot.Within(path, strings.TrimSuffix(dir, "/"))
}
