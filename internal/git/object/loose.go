package object

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"slices"
	"strconv"
	"strings"

	"timemachine/internal/base/disk"
)

func looseName(id ID) string {
	s := id.String()
	return "objects/" + s[:2] + "/" + s[2:]
}

// LoosePath returns where an object's own file is or would be.
func (db *DB) LoosePath(id ID) string { return db.path(looseName(id)) }

// LooseIDs lists the objects that have a file of their own, as far as it can.
func (db *DB) LooseIDs() (ids []ID, failure error) {
	dirs, failure := db.list("objects")
	for _, dir := range dirs {
		if len(dir) != 2 {
			continue
		}
		names, err := db.list("objects/" + dir)
		failure = errors.Join(failure, err)
		for _, name := range names {
			if id, err := ParseID(dir + name); err == nil { // else one of git's temporary files
				ids = append(ids, id)
			}
		}
	}
	return ids, failure
}

// anyLoose is false only if it is certain that no object has a file of its own.
func (db *DB) anyLoose() bool {
	dirs, err := db.list("objects")
	return err != nil || slices.ContainsFunc(dirs, func(dir string) bool { return len(dir) == 2 })
}

// looseCopy is the path of an object's own file.
type looseCopy string

func (c looseCopy) open() (*body, error) {
	f, err := disk.Open(string(c), os.O_RDONLY)
	if err != nil {
		return nil, err
	}
	z, err := inflate(f)
	if err != nil {
		_ = f.Close()
		return nil, err
	}
	b := &body{src: wholeFile{z}, release: func() {
		z.release()
		_ = f.Close()
	}}
	if b.kind, b.size, err = readHeader(z); err != nil {
		_ = b.Close()
		return nil, err
	}
	return b, nil
}

func (c looseCopy) size() (int64, error) {
	b, err := c.open()
	if err != nil {
		return 0, err
	}
	return b.size, b.Close()
}

// wholeFile refuses bytes after the compressed stream, as git does.
type wholeFile struct{ *inflater }

func (w wholeFile) Read(p []byte) (int, error) {
	n, err := w.inflater.Read(p)
	if errors.Is(err, io.EOF) {
		if _, err = w.in.Peek(1); err == nil {
			err = corrupt("bytes follow the object")
		}
	}
	return n, err
}

func readHeader(r io.Reader) (Kind, int64, error) {
	var buf [maxHeader]byte
	for n := range buf {
		if _, err := io.ReadFull(r, buf[n:n+1]); err != nil {
			return 0, 0, damage(err)
		}
		if buf[n] != 0 {
			continue
		}
		word, digits, _ := strings.Cut(string(buf[:n]), " ")
		size, err := strconv.ParseUint(digits, 10, 62)
		for k := Commit; k <= tag && err == nil; k++ {
			if word == k.String() && digits == strconv.FormatUint(size, 10) {
				return k, int64(size), nil
			}
		}
		break
	}
	return 0, 0, corrupt("no object header")
}

// DropDamaged removes the loose objects that do not match their names, as a
// power loss can leave them, and returns their number. It also removes the refs
// whose content was lost that way.
func (db *DB) DropDamaged() (int, error) {
	ids, err := db.LooseIDs()
	failures := []error{err, db.dropBlankRefs()}
	dropped := 0
	for _, id := range ids {
		if gone, err := db.dropIfDamaged(id); gone {
			dropped++
		} else if !errors.Is(err, fs.ErrNotExist) {
			failures = append(failures, err)
		}
	}
	return dropped, errors.Join(failures...)
}

func (db *DB) dropIfDamaged(id ID) (bool, error) {
	path := db.LoosePath(id)
	before, err := os.Lstat(path)
	if err != nil {
		return false, err
	}
	if err := verifyCopy(looseCopy(path), id); !errors.Is(err, ErrCorrupt) {
		return false, err
	}
	// A writer may have replaced it meanwhile. One that does so between this
	// check and the removal still loses its copy.
	if now, err := os.Lstat(path); err != nil || !os.SameFile(before, now) {
		return false, err
	}
	err = os.Remove(path)
	return err == nil, err
}
