package store

import (
	"encoding/json"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"timemachine/internal/base/disk"
	"timemachine/internal/base/fail"
	"timemachine/internal/engine/snapshot"
)

const (
	owner      = "time-machine"
	markerName = "project.json"
)

// marker is project.json: it says that a folder is a store of ours, and whose.
type marker struct {
	Tool   string        `json:"tool"`
	Format int           `json:"format"`
	Root   snapshot.Name `json:"root"`
	// Folder is the one at Root. It is noted only once the store has all of that folder's history.
	Folder disk.Identity `json:"folder,omitzero"`
	// Earlier lists the folders that stood at Root before it, oldest first.
	Earlier []earlierFolder `json:"earlier,omitempty"`
	// Was lists the paths that the project has left, oldest first.
	Was []snapshot.Name `json:"was,omitempty"`

	dir string
}

// earlierFolder was deleted or moved. If it turns up, its sessions go to it.
type earlierFolder struct {
	Folder   disk.Identity `json:"folder,omitzero"`
	Sessions []string      `json:"sessions"`
}

func readMarker(dir string) (*marker, error) {
	data, err := disk.ReadSmall(filepath.Join(dir, markerName))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fail.New("cannot open the store: %w", err).Hint("check the folder's owner and permissions")
	}
	m := &marker{dir: dir}
	if json.Unmarshal(data, m) != nil || m.Tool != owner {
		return nil, fail.Refused("%s has no %s of ours and may belong to another tool, so it is left alone", dir, markerName).Hint("move that folder away, or set storeDir to another one")
	}
	if m.Format > Format {
		return nil, fail.Refused("%s has the %w %d and this release reads format %d, so it is left alone", dir, ErrNewer, m.Format, Format).Hint("upgrade Time Machine")
	}
	// A move is written down first, and counts only once the store has been renamed.
	if last := len(m.Was) - 1; last >= 0 && filepath.Base(dir) == folderName(string(m.Was[last])) {
		m.Root, m.Was = m.Was[last], m.Was[:last]
	}
	return m, nil
}

func (m *marker) write() error {
	data, err := json.Marshal(m)
	if err != nil {
		return err
	}
	return disk.PublishDurably(filepath.Join(m.dir, markerName), append(data, '\n'))
}

// markers reads every store in parent, but for copies kept under other names.
func markers(parent string) (all []*marker) {
	for _, dir := range disk.List(parent) {
		if m, err := readMarker(dir); err == nil && filepath.Base(dir) == folderName(m.root()) {
			all = append(all, m)
		}
	}
	return all
}

func (m *marker) root() string { return string(m.Root) }

func (m *marker) cameFrom(root string) bool { return slices.Contains(m.Was, snapshot.Name(root)) }

func (m *marker) sessions() (ids []string) {
	for _, dir := range disk.List(filepath.Join(m.dir, "sessions")) {
		if id := filepath.Base(dir); disk.IsFolder(dir) && !strings.HasPrefix(id, ".") {
			ids = append(ids, id)
		}
	}
	return ids
}

// replaced reports whether another folder stands at Root than the one that was recorded.
// Where none was noted, one that is younger than the store is another.
func (m *marker) replaced() bool {
	now := disk.Identify(m.root())
	if m.Folder.Known() {
		return now.Known() && now != m.Folder
	}
	made := disk.Identify(m.dir)
	return made.Known() && now.Born > made.Born
}

// retire lists the noted folder among the earlier ones, with the sessions that none of them has.
func (m *marker) retire() {
	present := m.sessions()
	own := slices.Clone(present)
	for i, e := range m.Earlier {
		own = slices.DeleteFunc(own, func(id string) bool { return slices.Contains(e.Sessions, id) })
		m.Earlier[i].Sessions = slices.DeleteFunc(e.Sessions, func(id string) bool { return !slices.Contains(present, id) })
	}
	m.Earlier = append(m.Earlier, earlierFolder{m.Folder, own})
	m.Earlier = slices.DeleteFunc(m.Earlier, func(e earlierFolder) bool { return len(e.Sessions) == 0 })
	m.Folder = disk.Identity{}
}

// RootOf returns the project whose store is dir, if dir is one that this release may use.
func RootOf(dir string) (string, error) {
	m, err := readMarker(dir)
	if err != nil {
		return "", err
	}
	return disk.Spell(m.root()), nil
}
