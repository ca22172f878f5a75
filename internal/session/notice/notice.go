// Package notice keeps the list of restores that a project's agents have to hear of.
//
// The list only grows. Each session remembers an offset into it, so learning
// that there is no news costs one stat.
package notice

import (
	"encoding/json"
	"os"
	"time"

	"timemachine/internal/base/disk"
	"timemachine/internal/engine/snapshot"
	"timemachine/internal/engine/store"
)

// maxKept bounds the paths kept of one restore.
const maxKept = 200

// entry is one line of the list.
type entry struct {
	Time  time.Time       `json:"time"`
	Paths []snapshot.Name `json:"paths"`
	Total int             `json:"total"`
}

func file(st *store.Store) string { return st.Path("notices.jsonl") }

// Post announces the files that a restore is about to change. It comes before
// the first change, so that a restore which is cut off is heard of too.
func Post(st *store.Store, paths []snapshot.Name) error {
	if len(paths) == 0 {
		return nil
	}
	line, err := json.Marshal(entry{time.Now().UTC(), paths[:min(len(paths), maxKept)], len(paths)})
	if err == nil {
		_, err = disk.AppendLine(file(st), line)
	}
	return err
}

// End is the offset of a session that has heard everything.
func End(st *store.Store) int64 {
	info, err := os.Stat(file(st))
	if err != nil {
		return 0
	}
	return info.Size()
}

// At is the offset of a session that has heard what was posted until t.
func At(st *store.Store, t time.Time) (offset int64, err error) {
	_, err = disk.ReadLines(file(st), 0, func(line []byte) bool {
		var e entry
		if json.Unmarshal(line, &e) == nil && e.Time.After(t) {
			return false
		}
		offset += int64(len(line))
		return true
	})
	return offset, err
}

// Since words all that was posted from offset on as one note, "" if there is
// none yet, and returns the offset to ask from next.
func Since(st *store.Store, offset int64) (note string, next int64, err error) {
	if offset > End(st) {
		offset = 0 // the list was deleted and begun anew
	}
	var n news
	next, err = disk.ReadLines(file(st), offset, func(line []byte) bool {
		var e entry
		if json.Unmarshal(line, &e) == nil {
			n.add(e)
		}
		return true
	})
	// Asked after reading, since a restore has its journal before it posts. While
	// it still runs, the agent would only read the old files again.
	n.unfinished = disk.Exists(st.JournalFile())
	if err != nil || n.unfinished && st.Busy() {
		return "", offset, err
	}
	return n.text(st.Root), next, nil
}
