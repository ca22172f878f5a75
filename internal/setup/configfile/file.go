// Package configfile edits another program's JSON or TOML config as text, so that taking out what
// was added gives back every byte. JSON may have comments and trailing commas.
package configfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"timemachine/internal/base/disk"
	"timemachine/internal/base/textfile"
)

const (
	maxSize = 4 << 20
	bom     = "\ufeff"
)

// File is a file as it was read, with the edits made since.
type File struct {
	Path    string
	Existed bool
	Was     string
	Text    string
}

// Open takes a missing file for an empty one.
func Open(path string) (*File, error) {
	text, err := textfile.Read(path, maxSize, 0)
	switch {
	case errors.Is(err, fs.ErrNotExist) && disk.Exists(path):
		return nil, fmt.Errorf("%s is a link that leads nowhere", path)
	case err != nil && !errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return &File{Path: path, Existed: err == nil, Was: text, Text: text}, nil
}

func (f *File) isTOML() bool { return filepath.Ext(f.Path) == ".toml" }

// Values decodes the text. An error names the file and the place.
func (f *File) Values() (values map[string]any, err error) {
	switch text := strings.TrimPrefix(f.Text, bom); {
	case strings.Contains(text, "\x00"):
		err = errors.New("it holds NUL bytes, as UTF-16 does; save it as UTF-8")
	case f.isTOML():
		values, err = decodeTOML(text)
	default:
		values, err = decodeJSON(text)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", f.Path, err)
	}
	return values, nil
}

// Seed is what the text must gain at its end before anything can be added.
func (f *File) Seed() (seed string) {
	text := strings.TrimPrefix(f.Text, bom)
	if text != "" && !strings.HasSuffix(text, "\n") {
		seed = f.eol()
	}
	if f.isTOML() {
		return seed
	} else if blankJSON(text) {
		return seed + "{}" + f.eol()
	}
	return ""
}

// Add puts value at keys, or with asItem last in the list there, and makes the keys that are missing.
func (f *File) Add(keys []string, value any, asItem bool) error {
	if f.isTOML() {
		return f.wrap(f.addTable(keys, value))
	}
	return f.wrap(f.addJSON(keys, value, asItem))
}

// Remove takes out the value at path, whose steps are keys and, in a list, indexes.
func (f *File) Remove(path []string) error {
	if f.isTOML() {
		return f.wrap(f.removeTable(path))
	}
	return f.wrap(f.removeJSON(path))
}

func (f *File) wrap(err error) error {
	if err != nil {
		return fmt.Errorf("%s: %w", f.Path, err)
	}
	return nil
}

func (f *File) eol() string {
	if strings.Contains(f.Text, "\r\n") {
		return "\r\n"
	}
	return "\n"
}

// Changed reports whether Save has anything to do.
func (f *File) Changed() bool { return f.Text != f.Was }

// Writable refuses a changed file that its owner has protected, which a rename would replace all the same.
func (f *File) Writable() error {
	if f.Existed && f.Changed() {
		if err := unix.Access(f.Path, unix.W_OK); err != nil {
			return fmt.Errorf("%s cannot be written: %w", f.Path, err)
		}
	}
	return nil
}

// Save replaces the file in one step, behind any link, and keeps its mode and owner.
func (f *File) Save() error {
	if !f.Changed() {
		return nil
	}
	if now, err := Open(f.Path); err != nil {
		return err
	} else if now.Was != f.Was {
		return fmt.Errorf("%s was changed by another program just now", f.Path)
	}
	if !f.Existed {
		return disk.PublishDurably(f.Path, []byte(f.Text))
	}
	target, err := filepath.EvalSymlinks(f.Path)
	if err != nil {
		return err
	}
	info, err := os.Stat(target)
	if err != nil {
		return err
	}
	temp, err := os.CreateTemp(filepath.Dir(target), disk.TempPrefixOf(target))
	if err != nil {
		return err
	}
	defer os.Remove(temp.Name())
	owner := info.Sys().(*syscall.Stat_t)
	_ = temp.Chown(int(owner.Uid), int(owner.Gid)) // only root can give a file away
	_, err = temp.WriteString(f.Text)
	if err := errors.Join(err, temp.Chmod(info.Mode()), temp.Sync(), temp.Close()); err != nil {
		return err
	}
	return os.Rename(temp.Name(), target)
}

// Lookup returns the decoded value at keys, or else how many of them lead somewhere.
func Lookup(values any, keys []string) (value any, depth int) {
	for _, key := range keys {
		object, _ := values.(map[string]any)
		next, ok := object[key]
		if !ok {
			return nil, depth
		}
		values = next
		depth++
	}
	return values, depth
}

// Encode gives JSON with keys in order, on one line if indent is "", and with a shell line's signs readable.
func Encode(value any, indent string) string {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", indent)
	_ = encoder.Encode(value) // what JSON cannot hold, such as TOML's nan, is ""
	return strings.TrimSuffix(out.String(), "\n")
}
