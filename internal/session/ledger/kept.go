package ledger

import (
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"strings"

	"timemachine/internal/engine/ignoredfiles"
	"timemachine/internal/engine/keep"
	"timemachine/internal/engine/snapshot"
	"timemachine/internal/engine/store"
	"timemachine/internal/session/timeline"
)

// maxDeleted is how many deleted files the state names, since every event writes it.
const maxDeleted = 50

// KeepIgnored copies the files that ListIgnored noted for a call, if keepIgnored is on.
// It needs the store's lock but not the session's, so calls that only read do not wait for it.
func KeepIgnored(ctx context.Context, st *store.Store, session *timeline.Session, call timeline.Call) {
	if st.Settings.KeepIgnored == 0 {
		return
	}
	file := ignoredFile(session, call)
	list, _ := ignoredfiles.Load(file) // there is none if there are no such files
	if len(list) == 0 {
		return
	}
	snap, err := snapshot.Load(st.DB, call.Step.Before)
	if err == nil {
		var copies keep.Index
		copies, err = keep.Take(ctx, st, list, call.Unbounded(), keep.NewRules(st.Root, snap.Manifest().Base), ignoredBy(snap))
		if len(copies) > 0 {
			err = errors.Join(err, copies.Save(file+keep.IndexSuffix))
		}
	}
	if err != nil {
		st.Report("some ignored files could not be copied: " + err.Error())
	}
}

// stillDeleted lists as absent the kept files that calls have deleted, so that one
// which this call makes again is not taken for the user's.
func (b *Book) stillDeleted(call timeline.Call) (list ignoredfiles.List) {
	b.State.Deleted = slices.DeleteFunc(b.State.Deleted, func(path string) bool {
		return ignoredfiles.StatFile(b.store.Root, path) != ignoredfiles.Stat{}
	})
	for _, path := range b.State.Deleted {
		if call.Unbounded() || b.names(call, path) {
			list = append(list, ignoredfiles.Entry{Path: path, Kind: ignoredfiles.File})
		}
	}
	return list
}

// recordKept saves what undo needs to take back the changes, and returns the paths that it can.
func (b *Book) recordKept(step *timeline.Step, file string, changes []ignoredfiles.Change) (kept map[string]bool) {
	step.KeptRecord = ""
	if len(changes) == 0 || b.store.Settings.KeepIgnored == 0 {
		return nil
	}
	own, latest := keep.LoadIndex(file+keep.IndexSuffix), keep.LoadIndex(keep.LatestFile(b.store))
	var record keep.Record
	kept, seen := map[string]bool{}, map[string]bool{}
	for _, c := range changes {
		old := own.Find(c.Entry)
		if old == nil && !c.Created() {
			old = latest.Find(c.Entry) // a call beside this one changed the file first
		}
		if c.Kind != ignoredfiles.File {
			continue
		}
		limit := b.store.Settings.KeepIgnored
		if kept[c.Path] = old.Whole(); old == nil {
			old = keep.Set{{Path: snapshot.Name(c.Path), Stat: c.Stat}}
			if !c.Created() {
				limit = -1 // it may be one that is never to be read
			}
		} else if c.Deleted() && len(b.State.Deleted) < maxDeleted {
			b.State.Deleted = append(b.State.Deleted, c.Path)
		}
		if !seen[old.Path()] {
			seen[old.Path()] = true
			record = append(record, keep.Change{Old: old, New: keep.Look(b.store.Root, old.Paths(), limit)})
		}
	}
	id := strings.ToLower(rand.Text()[:10])
	if err := record.Save(b.KeptFile(id)); err != nil {
		b.reportIgnored(err)
		return nil
	}
	step.KeptRecord = id
	return kept
}
