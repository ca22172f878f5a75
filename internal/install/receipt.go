package install

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
)

// receipt lists the files that install wrote, by paths from the prefix. Nothing
// else is ever deleted, since the folders are shared with other software and
// the user may even keep the history in the marketplace's.
type receipt struct {
	Programs []string `json:"programs"`
	Plugin   []string `json:"plugin"`
	Manual   []string `json:"manual"`
}

func (m Marketplace) receiptFile() string { return filepath.Join(m.Dir, "installed.json") }

// receipt returns the list on disk. An installation that has none, or a damaged
// one, is taken to be the programs and the plugin as "make install" lays them out.
func (m Marketplace) receipt() *receipt {
	var r receipt
	data, err := os.ReadFile(m.receiptFile())
	if err == nil && json.Unmarshal(data, &r) == nil && !slices.ContainsFunc(r.all(), leavesPrefix) {
		return &r
	}
	switch {
	case !writtenByInstall(m.Dir):
		return &receipt{}
	case !m.usualBin():
		return &receipt{Plugin: pluginNames()}
	}
	return &receipt{Programs: m.programNames(), Plugin: pluginNames()}
}

func leavesPrefix(name string) bool { return !filepath.IsLocal(name) }

func (r *receipt) all() []string { return slices.Concat(r.Manual, r.Plugin, r.Programs) }

func (m Marketplace) save(r *receipt) error {
	data, err := json.MarshalIndent(r, "", "  ")
	if err != nil {
		return err
	}
	return replace(m.receiptFile(), append(data, '\n'), 0o644)
}

// renew has write put the files called names in the place of those in part, one
// of r's lists. They are listed before they exist, so that an install that is
// cut off can be repeated or removed.
func (m Marketplace) renew(r *receipt, part *[]string, names []string, write func() error) error {
	stale := slices.DeleteFunc(slices.Clone(*part), func(name string) bool { return slices.Contains(names, name) })
	*part = slices.Concat(stale, names)
	if err := m.save(r); err != nil {
		return err
	}
	if err := write(); err != nil {
		return err
	}
	if _, err := m.remove(stale); err != nil {
		return err
	}
	*part = names
	return m.save(r)
}

// remove deletes listed files and returns those that were there. A program that
// has taken the name of one of ours stays.
func (m Marketplace) remove(names []string) (removed []string, err error) {
	for _, name := range names {
		file := filepath.Join(m.Prefix(), name)
		if !strings.HasPrefix(name, "share/") && foreign(file) {
			continue
		}
		if err := os.Remove(file); err == nil {
			removed = append(removed, file)
		} else if !errors.Is(err, fs.ErrNotExist) {
			return removed, err
		}
		m.prune(filepath.Dir(file))
	}
	return removed, nil
}

// prune removes dir and those above it while they are empty and the marketplace's own.
func (m Marketplace) prune(dir string) {
	for {
		rel, err := filepath.Rel(m.Dir, dir)
		// Unlike os.Remove, this spares a link to a folder.
		if err != nil || leavesPrefix(rel) || syscall.Rmdir(dir) != nil {
			return
		}
		dir = filepath.Dir(dir)
	}
}
