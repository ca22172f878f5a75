package object

import (
	"errors"
	"io/fs"
	"math/rand/v2"
	"os"
	"path"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"timemachine/internal/base/disk"
)

// tempDir holds every unfinished file. Git does not look there.
const tempDir = "incoming"

// attempts bounds the retries when git removes an empty folder between our
// making and using it.
const attempts = 20

// temp is an unfinished file, locked for as long as its writer lives.
type temp struct {
	*os.File
	db        *DB
	published bool
}

func (db *DB) newTemp(label string) (*temp, error) {
	name := tempDir + "/" + label + "." + strconv.FormatUint(rand.Uint64(), 36)
	t := &temp{db: db}
	err := db.withParents(name, func() (err error) {
		t.File, err = disk.Open(db.path(name), unix.O_RDWR|unix.O_CREAT|unix.O_EXCL)
		return err
	})
	if err != nil {
		return nil, err
	}
	// Where locks do not work, RemoveLeftovers gets none either and spares the file.
	_ = unix.Flock(int(t.Fd()), unix.LOCK_EX)
	return t, nil
}

// publish gives the file its name in the repository, and closes it.
func (t *temp) publish(name string) error {
	err := t.db.withParents(name, func() error {
		if err := unix.Rename(t.Name(), t.db.path(name)); err != nil {
			return &fs.PathError{Op: "write", Path: t.db.path(name), Err: err}
		}
		return nil
	})
	if err != nil {
		return err
	}
	t.published = true
	return t.Close()
}

// discard removes the file unless it was published.
func (t *temp) discard() {
	if !t.published {
		_ = os.Remove(t.Name()) // else RemoveLeftovers will
		_ = t.Close()
	}
}

// withParents runs create, making the folders above name if it needs them. It
// never makes the repository itself, so a deleted store stays deleted.
func (db *DB) withParents(name string, create func() error) error {
	err := create()
	dir := path.Dir(name)
	for try := 0; try < attempts && dir != "." && errors.Is(err, fs.ErrNotExist); try++ {
		err = db.withParents(dir, func() error { return os.Mkdir(db.path(dir), 0o700) })
		if err != nil && !errors.Is(err, fs.ErrExist) {
			return err
		}
		err = create()
	}
	return err
}

func (db *DB) writeFile(name string, data []byte) error {
	t, err := db.newTemp("file")
	if err != nil {
		return err
	}
	defer t.discard()
	if _, err := t.Write(data); err != nil {
		return err
	}
	return t.publish(name)
}

// RemoveLeftovers deletes the unfinished files of writers that have died. When
// there are none it costs one listing of an empty folder.
func (db *DB) RemoveLeftovers() {
	names, _ := db.list(tempDir) // what cannot be cleaned now is tried again next time
	for _, name := range names {
		db.removeIfAbandoned(name)
	}
}

func (db *DB) removeIfAbandoned(name string) {
	f, err := disk.Open(db.path(tempDir+"/"+name), unix.O_RDWR)
	if err != nil {
		return
	}
	defer f.Close()
	// A writer locks before it writes, so a new, empty file may be about to be locked.
	info, err := f.Stat()
	if err != nil || info.Size() == 0 && time.Since(info.ModTime()).Abs() < time.Minute {
		return
	}
	if unix.Flock(int(f.Fd()), unix.LOCK_EX|unix.LOCK_NB) != nil {
		return
	}
	// A kill between a pack's two renames strands it without its index. Finishing
	// is safer than deleting it: another writer may be publishing the same pack.
	if stem, _, ok := strings.Cut(name, ".idx."); ok {
		base := db.path(packDir + "/" + stem)
		if hasContent(base+".pack") && CheckSum(f.Name()) == nil && os.Rename(f.Name(), base+".idx") == nil {
			db.Refresh()
			return
		}
	}
	_ = os.Remove(f.Name())
}

// list returns the names in a folder of the repository; a missing one is empty.
func (db *DB) list(dir string) ([]string, error) {
	f, err := disk.Open(db.path(dir), unix.O_RDONLY|unix.O_DIRECTORY)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer f.Close()
	return f.Readdirnames(-1)
}
