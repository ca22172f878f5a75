package install

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"syscall"
)

const receiptName = "installed.json"

// receipt lists the files that install wrote, by paths from the prefix. It tells
// a later release which files it no longer has, and whether the programs were
// copied by install or came by other means.
type receipt struct {
	Note     string   `json:"note"`
	Programs []string `json:"programs"`
	Plugin   []string `json:"plugin"`
	Manual   []string `json:"manual"`

	Agents map[string][]string `json:"agents,omitempty"` // see AgentFolders
}

func (in Installation) receiptFile() string { return filepath.Join(in.Dir, receiptName) }

// receipt returns the list on disk. An installation that has none, or a damaged
// one, is taken to be as "make install" lays it out.
func (in Installation) receipt() *receipt {
	var r receipt
	if json.Unmarshal(readSmall(in.receiptFile()), &r) == nil {
		return &r
	}
	if in.written() && in.usualBin() {
		return &receipt{Programs: in.programNames()}
	}
	return &receipt{}
}

func (in Installation) save(r *receipt) error {
	r.Note = Signature
	data, err := json.MarshalIndent(r, "", "  ")
	if err != nil {
		return err
	}
	return replace(in.receiptFile(), append(data, '\n'), 0o644)
}

// renew has write put the files called names in the place of those in part, one
// of r's lists. They are listed before they exist, so that an install that is
// cut off can be repeated or removed.
func (in Installation) renew(r *receipt, part *[]string, names []string, write func() error) error {
	stale := slices.DeleteFunc(slices.Clone(*part), func(name string) bool { return slices.Contains(names, name) })
	*part = slices.Concat(stale, names)
	if err := in.save(r); err != nil {
		return err
	}
	if err := write(); err != nil {
		return err
	}
	if _, err := in.remove(stale); err != nil {
		return err
	}
	*part = names
	return in.save(r)
}

// remove deletes those of the named files that are ours, and returns those that were there.
func (in Installation) remove(names []string) (removed []string, err error) {
	for _, name := range names {
		file := filepath.Join(in.Prefix(), name)
		if in.foreign(name) {
			continue
		}
		_ = os.Remove(staged(file)) // there is one only if an install was cut off
		if err := os.Remove(file); err == nil {
			removed = append(removed, file)
		} else if !errors.Is(err, fs.ErrNotExist) && !errors.Is(err, syscall.ENOTDIR) {
			return removed, err
		}
		in.prune(filepath.Dir(file))
	}
	return removed, nil
}

// prune removes dir and those above it while they are empty and the installation's own.
func (in Installation) prune(dir string) {
	for {
		rel, err := filepath.Rel(in.Dir, dir)
		// Unlike os.Remove, this spares a link to a folder.
		if err != nil || !filepath.IsLocal(rel) || syscall.Rmdir(dir) != nil {
			return
		}
		dir = filepath.Dir(dir)
	}
}
