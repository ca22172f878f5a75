package ledger

import (
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"timemachine/internal/base/disk"
	"timemachine/internal/engine/snapshot"
	"timemachine/internal/git/object"
	"timemachine/internal/session/timeline"
)

// The project's sessions announce their changes to each other in one short,
// disposable log. Losing it only leaves an external step without its source.
const (
	announcedName    = "announced.jsonl"
	maxAnnouncedSize = 1 << 20
	maxForeignSteps  = 200
)

type announcement struct {
	Session  string    `json:"session"`
	Time     time.Time `json:"time"`
	Before   object.ID `json:"before"`
	Snapshot object.ID `json:"snapshot"`
	Exact    bool      `json:"exact"`
}

type foreignChange struct {
	session string
	file    snapshot.File
	exact   bool
}

func (b *Book) announce(step *timeline.Step) {
	line, err := json.Marshal(announcement{step.Session, step.Time, step.Before, step.Snapshot, !step.Approximate})
	if err != nil {
		return
	}
	name := b.store.CacheFile(announcedName)
	if size, _ := disk.AppendLine(name, line); size > maxAnnouncedSize {
		_ = os.Remove(name)
	}
}

// foreignChanges returns what other sessions last made of each path after since.
func (b *Book) foreignChanges(since time.Time) map[string]foreignChange {
	foreign := map[string]foreignChange{}
	steps := 0
	_ = disk.ReadLinesBackward(b.store.Path("cache", announcedName), func(line []byte) bool {
		var a announcement
		if json.Unmarshal(line, &a) != nil {
			return true
		}
		if a.Time.Before(since) || a.Session == b.ID {
			return false
		}
		files, _ := b.changed(a.Before, a.Snapshot)
		for path, file := range files {
			if _, later := foreign[path]; !later {
				foreign[path] = foreignChange{a.Session, file, a.Exact}
			}
		}
		steps++
		return steps < maxForeignSteps
	})
	return foreign
}

// busyName is the folder in which each session marks that a command of its is running.
const busyName = "busy"

func (b *Book) runsCommand() bool {
	return slices.ContainsFunc(b.State.Open, func(c timeline.Call) bool { return c.Writes && c.File == "" })
}

func (b *Book) markBusy(busy bool) {
	name := b.store.Path("cache", busyName, b.ID)
	if !busy {
		_ = os.Remove(name)
	} else if os.WriteFile(name, nil, disk.FilePerm) != nil && os.MkdirAll(filepath.Dir(name), disk.FolderPerm) == nil {
		_ = os.WriteFile(name, nil, disk.FilePerm)
	}
}

// othersWriting reports whether another live session has a command running.
func (b *Book) othersWriting() bool {
	marks, _ := os.ReadDir(b.store.Path("cache", busyName))
	return slices.ContainsFunc(marks, func(mark fs.DirEntry) bool {
		info, err := mark.Info()
		return mark.Name() != b.ID && err == nil && time.Since(info.ModTime()) < timeline.IdleLimit
	})
}
