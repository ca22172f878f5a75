package object

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"timemachine/internal/base/disk"
)

const packedRefs = "packed-refs"

// checkRefName applies the rules of `git check-ref-format`.
func checkRefName(name string) error {
	ok := strings.HasPrefix(name, "refs/") && !strings.HasSuffix(name, ".") &&
		!strings.Contains(name, "..") && !strings.Contains(name, "@{") &&
		!strings.ContainsFunc(name, func(r rune) bool { return r <= ' ' || strings.ContainsRune("\x7f~^:?*[\\", r) })
	for part := range strings.SplitSeq(name, "/") {
		ok = ok && part != "" && part[0] != '.' && !strings.HasSuffix(part, ".lock")
	}
	if !ok {
		return fmt.Errorf("%q is not a name that git accepts for a ref", name)
	}
	return nil
}

// SetRef points a ref at id, atomically. It takes no lock, so none can be left
// behind; the price is that moving an existing ref can lose a race with
// `git pack-refs`. Creating one cannot.
func (db *DB) SetRef(name string, id ID) error {
	if err := checkRefName(name); err != nil {
		return err
	}
	if id.IsZero() {
		return fmt.Errorf("set %s: no object given", name)
	}
	// Writing it again would trade a file that may be synced for one that is not.
	line := id.String() + "\n"
	if old, err := os.ReadFile(db.path(name)); err == nil && string(old) == line {
		return nil
	}
	if err := db.writeFile(name, []byte(line)); err != nil {
		return fmt.Errorf("set %s: %w", name, err)
	}
	return nil
}

// Refs returns the refs whose full names start with prefix, by full name. Like
// git, it passes over a file that holds no id.
func (db *DB) Refs(prefix string) (map[string]ID, error) {
	// Loose refs are read first: git deletes one only after it has packed it.
	refs := map[string]ID{}
	err := db.walkLooseRefs(prefix, func(name string, content []byte) error {
		if id, err := ParseID(string(bytes.TrimSpace(content))); err == nil {
			refs[name] = id
		}
		return nil
	})
	if err != nil {
		return nil, fmt.Errorf("list refs: %w", err)
	}
	packed, err := db.readPackedRefs(prefix)
	if err != nil {
		return nil, fmt.Errorf("list refs: %w", err)
	}
	for name, id := range packed {
		if _, loose := refs[name]; !loose {
			refs[name] = id
		}
	}
	return refs, nil
}

func (db *DB) walkLooseRefs(prefix string, visit func(name string, content []byte) error) error {
	root := filepath.Clean(db.path("refs"))
	return filepath.WalkDir(root, func(file string, d fs.DirEntry, err error) error {
		name := "refs" + strings.TrimPrefix(file, root)
		switch {
		case err != nil:
		case d.IsDir():
			if !strings.HasPrefix(name+"/", prefix) && !strings.HasPrefix(prefix, name+"/") {
				return fs.SkipDir
			}
		case strings.HasPrefix(name, prefix) && checkRefName(name) == nil:
			var content []byte
			if content, err = os.ReadFile(file); err == nil {
				err = visit(name, content)
			}
		}
		if errors.Is(err, fs.ErrNotExist) { // packed meanwhile
			return nil
		}
		return err
	})
}

func (db *DB) readPackedRefs(prefix string) (map[string]ID, error) {
	data, err := os.ReadFile(db.path(packedRefs))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	refs := map[string]ID{}
	for line := range strings.Lines(string(data)) {
		name, id, ok := parsePackedRef(line)
		if !ok {
			return nil, corrupt("%s holds the line %.80q", db.path(packedRefs), line)
		}
		if name != "" && strings.HasPrefix(name, prefix) {
			refs[name] = id
		}
	}
	return refs, nil
}

// parsePackedRef gives no name for a line that is git's own remark.
func parsePackedRef(line string) (name string, id ID, ok bool) {
	if line[0] == '#' || line[0] == '^' {
		return "", id, true
	}
	digits, name, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
	id, err := ParseID(digits)
	return name, id, err == nil && name != ""
}

// PackRefs moves the refs into one durable file, leaving out those for which drop
// is true. Unlike git, it leaves no lock file at a kill. The caller keeps out other writers.
func (db *DB) PackRefs(drop func(name string, id ID) bool) error {
	refs, err := db.Refs("")
	if err != nil {
		return err
	}
	names := slices.Sorted(maps.Keys(refs))
	packed := []byte("# pack-refs with: sorted \n")
	for _, name := range names {
		if !drop(name, refs[name]) {
			packed = fmt.Appendf(packed, "%s %s\n", refs[name], name)
		}
	}
	if err := disk.PublishDurably(db.path(packedRefs), packed); err != nil {
		return err
	}
	for _, name := range names {
		if err := disk.Remove(db.path(name)); err != nil {
			return err
		}
	}
	db.removeEmptyBelow("refs")
	return nil
}

// removeEmptyBelow reports nothing, since an empty folder only takes a block.
func (db *DB) removeEmptyBelow(dir string) {
	names, _ := db.list(dir)
	for _, name := range names {
		if info, err := os.Lstat(db.path(dir + "/" + name)); err == nil && info.IsDir() {
			db.removeEmptyBelow(dir + "/" + name)
			_ = unix.Rmdir(db.path(dir + "/" + name))
		}
	}
}

// DropDamagedRefs removes the lines of packed-refs that stop it being read. The caller keeps out other writers.
func (db *DB) DropDamagedRefs() error {
	data, err := os.ReadFile(db.path(packedRefs))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	var whole []byte
	for line := range strings.Lines(string(data)) {
		if _, _, ok := parsePackedRef(line); ok && strings.HasSuffix(line, "\n") {
			whole = append(whole, line...)
		}
	}
	if len(whole) == len(data) {
		return nil
	}
	return db.writeFile(packedRefs, whole)
}

// dropBlankRefs removes the refs that a power loss left empty or zeroed, any
// of which would stop `git gc`.
func (db *DB) dropBlankRefs() error {
	return db.walkLooseRefs("", func(name string, content []byte) error {
		if len(bytes.Trim(content, "\x00")) > 0 {
			return nil
		}
		return os.Remove(db.path(name))
	})
}
