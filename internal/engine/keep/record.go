package keep

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"timemachine/internal/base/disk"
	"timemachine/internal/engine/store"
	"timemachine/internal/git/object"
)

// A session's folder holds a Record for each step that has one, and an Index for each running call.
const (
	RecordPrefix = "kept-"
	IndexSuffix  = ".copies"
)

// Record is all that one step did to ignored files. It lies beside the timeline,
// so that not even the hash of a secret is in a step.
type Record []Change

// Change is what became of one set. Old can be brought back if it is Whole.
type Change struct {
	Old Set `json:"old"`
	New Set `json:"new,omitempty"`
}

// Save writes the record.
func (r Record) Save(file string) error { return save(file, r, disk.Publish) }

// SaveDurably is Save for a record that must survive a power loss.
func (r Record) SaveDurably(file string) error { return save(file, r, disk.PublishDurably) }

func save(file string, v any, publish func(string, []byte) error) error {
	data, err := json.Marshal(v)
	if err != nil {
		return err
	}
	return publish(file, data)
}

// LoadRecord reads a saved record.
func LoadRecord(file string) (r Record, err error) {
	data, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	if json.Unmarshal(data, &r) != nil || slices.ContainsFunc(r, func(c Change) bool { return len(c.Old) == 0 }) {
		return nil, fmt.Errorf("%s is %w", file, object.ErrCorrupt)
	}
	return r, nil
}

// Needed returns the copies that a session's records and running calls name, leaving out
// the records in without. A damaged record names none.
func Needed(sessionDir string, without []string) (map[object.ID]bool, error) {
	needed := map[object.ID]bool{}
	// A call that ends writes its record and then removes its index, so the indexes are read first.
	for _, file := range disk.List(sessionDir) {
		if strings.HasSuffix(file, IndexSuffix) {
			LoadIndex(file).mark(needed)
		}
	}
	entries, err := os.ReadDir(sessionDir)
	for _, entry := range entries {
		file := filepath.Join(sessionDir, entry.Name())
		if !strings.HasPrefix(entry.Name(), RecordPrefix) || slices.Contains(without, file) {
			continue
		}
		record, err := LoadRecord(file)
		if err != nil && !errors.Is(err, object.ErrCorrupt) {
			return nil, err
		}
		for _, c := range record {
			c.Old.mark(needed)
		}
	}
	return needed, err
}

func (s Set) mark(ids map[object.ID]bool) {
	for _, c := range s {
		ids[c.File.ID] = true
	}
}

func (x Index) mark(ids map[object.ID]bool) {
	for _, set := range x {
		set.mark(ids)
	}
}

// NeededIn is Needed for all the sessions, with the copies that LatestFile names.
func NeededIn(st *store.Store, without []string) (map[object.ID]bool, error) {
	sessions, err := os.ReadDir(st.Path("sessions"))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	needed := map[object.ID]bool{}
	for _, session := range sessions {
		ids, err := Needed(st.Path("sessions", session.Name()), without)
		if err != nil && session.IsDir() {
			return nil, err
		}
		maps.Copy(needed, ids)
	}
	LoadIndex(LatestFile(st)).mark(needed)
	return needed, nil
}

// Size is the bytes that copies take in the store.
func Size(st *store.Store, ids map[object.ID]bool) (size int64) {
	for id := range ids {
		size += store.SizeUnder(st.Kept.LoosePath(id))
	}
	return size
}

// Prune deletes the copies that nothing needs. The caller holds the store's lock.
func Prune(st *store.Store) error {
	needed, err := NeededIn(st, nil)
	if err != nil {
		return err
	}
	st.Kept.RemoveLeftovers()
	disk.RemoveOld(st.Kept.Dir(), disk.TempPrefix, 0)
	ids, err := st.Kept.LooseIDs()
	for _, id := range ids {
		if !needed[id] {
			err = errors.Join(err, disk.Remove(st.Kept.LoosePath(id)))
		}
	}
	return err
}
