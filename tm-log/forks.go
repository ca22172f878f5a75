package main

import (
	"errors"
	"fmt"

	"timemachine/internal/base/disk"
	"timemachine/internal/engine/store"
	"timemachine/internal/session/origin"
	"timemachine/internal/session/timeline"
)

// forkRecord is the other end of a fork.
type forkRecord struct {
	Dir     string `json:"dir"`
	Session string `json:"session"`
	// Step is the original's. With Before, the fork began with the files as that step found them.
	Step   int  `json:"step"`
	Before bool `json:"before,omitempty"`
	// Gone is "folder" or "history", if that is missing.
	Gone string `json:"gone,omitempty"`
}

// readForks returns where a session was forked from, and what was forked from it.
func readForks(st *store.Store, session *timeline.Session) (from *forkRecord, forks []forkRecord, err error) {
	link, errFrom := origin.Of(session)
	if link != nil {
		from = new(newForkRecord(st, link, link.From))
	}
	links, err := origin.Forks(session)
	for i := range links {
		forks = append(forks, newForkRecord(st, &links[i], links[i].To))
	}
	return from, forks, errors.Join(errFrom, err)
}

func newForkRecord(st *store.Store, link *origin.Link, end origin.End) forkRecord {
	r := forkRecord{Dir: string(end.Root), Session: end.Session, Step: link.Step, Before: link.Before}
	other, _, err := end.Open(st.Settings)
	if err != nil {
		r.Gone = "history"
		return r
	}
	defer other.Close()
	if r.Dir = other.Root; !disk.IsFolder(r.Dir) {
		r.Gone = "folder"
	}
	return r
}

// line is the fork in words, after a lead such as "fork at".
func (r forkRecord) line(lead string) string {
	step := fmt.Sprint(r.Step)
	if r.Before {
		step += "^"
	}
	gone := map[string]string{"folder": " (the folder was moved or deleted)", "history": " (its history is gone)"}[r.Gone]
	return fmt.Sprintf("%s step %s · session %s in %s%s", lead, step, timeline.ShortID(r.Session), r.Dir, gone)
}
