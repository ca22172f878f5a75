package ledger

import (
	"encoding/json"
	"os"
	"time"

	"timemachine/internal/disk"
	"timemachine/internal/object"
	"timemachine/internal/snapshot"
	"timemachine/internal/timeline"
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
}

type foreignChange struct {
	session string
	file    snapshot.File
}

func (b *Book) announce(step *timeline.Step) {
	line, err := json.Marshal(announcement{step.Session, step.Time, step.Before, step.Snapshot})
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
				foreign[path] = foreignChange{a.Session, file}
			}
		}
		steps++
		return steps < maxForeignSteps
	})
	return foreign
}
