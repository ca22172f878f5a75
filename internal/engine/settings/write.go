package settings

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/tailscale/hujson"

	"timemachine/internal/base/disk"
	"timemachine/internal/base/textfile"
)

// UsualKeepIgnored is the size that turning keepIgnored on means, unless another is given.
const UsualKeepIgnored = 10 << 20

// File names config.jsonc.
func (s Settings) File() string { return filepath.Join(s.Dir, configFile) }

// KeepIgnoredOverridden reports whether keepIgnored comes from a stronger source than config.jsonc.
func (s Settings) KeepIgnoredOverridden() bool {
	return s.KeepIgnoredFrom != "" && !strings.HasPrefix(s.KeepIgnoredFrom, s.File())
}

// Check says what is wrong with text as the value of a key.
func Check(name, text string) error {
	return lookup(name).set(&Settings{}, value{text: strings.TrimSpace(text)})
}

// Write sets one key in config.jsonc, and leaves the rest of the file and its comments as they are.
func (s Settings) Write(name, text string) error {
	if s.Dir == "" {
		return errors.New("HOME is not set, so the settings have no folder")
	}
	path := s.File()
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	old, err := textfile.Read(path, maxFileBytes, 0)
	if err == nil {
		old, err = textfile.Decode(old)
	}
	if err == nil || errors.Is(err, fs.ErrNotExist) {
		old, err = withKey(old, name, text)
	}
	if err == nil {
		err = os.MkdirAll(filepath.Dir(path), disk.FolderPerm)
	}
	if err == nil {
		err = disk.PublishDurably(path, []byte(old))
	}
	if err != nil {
		return fmt.Errorf("cannot set %s in %s: %w", name, s.File(), err)
	}
	return nil
}

func withKey(file, name, text string) (string, error) {
	if file != "" && !strings.HasSuffix(file, "\n") {
		file += "\n"
	}
	members, err := parse([]byte(file))
	if err != nil {
		return "", err
	}
	for _, member := range slices.Backward(members) { // the last one applies
		if lookup(valueOf(member.Name).text) == lookup(name) {
			return file[:member.Value.StartOffset] + strconv.Quote(text) + file[member.Value.EndOffset:], nil
		}
	}
	line := fmt.Sprintf("\n  %q: %q", name, text)
	root, err := hujson.Parse([]byte(file))
	if err != nil { // there is nothing but comments
		return file + "{" + line + "\n}\n", nil //nolint:nilerr // parse has accepted it
	}
	if len(members) > 0 {
		line += ","
	}
	return file[:root.StartOffset+1] + line + file[root.StartOffset+1:], nil
}
