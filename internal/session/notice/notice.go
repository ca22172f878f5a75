// Package notice keeps the list of restores that a project's agents have to hear of.
//
// Each session remembers a mark: the time of the last entry that it heard. A
// mark names an entry and is never compared with a clock. If the list no longer
// has that entry, it was begun anew, and all of it is news.
package notice

import (
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"timemachine/internal/base/disk"
	"timemachine/internal/engine/snapshot"
	"timemachine/internal/engine/store"
)

// maxKept bounds the paths kept of one restore.
const maxKept = 200

// entry is one line of the list.
type entry struct {
	Time time.Time `json:"time"`
	// Session is the one that has the restore as a step.
	Session string          `json:"session,omitempty"`
	Paths   []snapshot.Name `json:"paths"`
	Total   int             `json:"total"`
	// Pick says that changes were brought in, and none taken back.
	Pick bool `json:"pick,omitempty"`
}

func file(st *store.Store) string { return st.Path("notices.jsonl") }

// Post announces the files that a restore is about to change. It comes before
// the first change, so that a restore which is cut off is heard of too.
func Post(st *store.Store, session string, paths []snapshot.Name, pick bool) error {
	if len(paths) == 0 {
		return nil
	}
	line, err := json.Marshal(entry{time.Now().UTC(), session, paths[:min(len(paths), maxKept)], len(paths), pick})
	if err == nil {
		_, err = disk.AppendLine(file(st), line)
	}
	return err
}

// End is the mark of a session that has heard everything. It is zero while the list is empty.
func End(st *store.Store) (mark time.Time) {
	_ = disk.ReadLinesBackward(file(st), func(line []byte) bool { // Since reports
		var e entry
		err := json.Unmarshal(line, &e)
		mark = e.Time
		return err != nil
	})
	return mark
}

// At is the mark of a session that has heard what was posted until t, within the list's first size bytes.
func At(st *store.Store, t time.Time, size int64) (mark time.Time, err error) {
	_, err = disk.ReadLines(file(st), 0, func(line []byte) bool {
		var e entry
		if size -= int64(len(line)); json.Unmarshal(line, &e) != nil {
			return true
		}
		if size < 0 || e.Time.After(t) {
			return false
		}
		mark = e.Time
		return true
	})
	return mark, err
}

// Since words all that was posted after mark as one note, "" if there is
// none yet, and returns the mark to ask from next.
func Since(st *store.Store, mark time.Time) (note string, next time.Time, err error) {
	var n news
	_, err = disk.ReadLines(file(st), 0, func(line []byte) bool {
		var e entry
		if json.Unmarshal(line, &e) != nil {
			return true
		}
		if n.add(e); e.Time.Equal(mark) {
			n = news{}
		}
		next = e.Time
		return true
	})
	// Asked after reading, since a restore has its journal before it posts. While
	// it still runs, the agent would only read the old files again.
	n.unfinished = disk.Exists(st.JournalFile())
	if err != nil || n.unfinished && st.Busy() {
		return "", mark, err
	}
	return n.text(st.Root), next, nil
}

// Forget erases the paths of every restore that is not one of these sessions',
// which may yet be resumed and must still hear that it happened. With no session
// left, the list goes. The caller holds the store's lock.
func Forget(st *store.Store, remaining []string) error {
	if len(remaining) == 0 {
		return disk.Remove(file(st))
	}
	var list []byte
	_, err := disk.ReadLines(file(st), 0, func(line []byte) bool {
		var e entry
		if json.Unmarshal(line, &e) != nil || !slices.Contains(remaining, e.Session) {
			// A line keeps its length, since a state from before marks holds an offset.
			var bare []byte
			if !e.Time.IsZero() {
				bare, _ = json.Marshal(entry{Time: e.Time, Total: e.Total, Pick: e.Pick}) // it was just decoded
			}
			line = fmt.Appendf(nil, "%-*s\n", len(line)-1, bare)
		}
		list = append(list, line...)
		return true
	})
	if err != nil || list == nil {
		return err
	}
	return disk.Publish(file(st), list)
}
