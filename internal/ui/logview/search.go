package logview

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"runtime"
	"sync"

	"timemachine/internal/engine/patch"
	"timemachine/internal/engine/snapshot"
	"timemachine/internal/git/object"
	"timemachine/internal/session/timeline"
)

// maxSearchers bounds how many files a search holds in memory at once.
const maxSearchers = 8

// search keeps the steps that changed how often f.Text occurs in a file.
func (f Filter) search(db *object.DB, steps []timeline.Step) ([]timeline.Step, error) {
	found, errs := make([]bool, len(steps)), make([]error, len(steps))
	workers := min(runtime.GOMAXPROCS(0), maxSearchers)
	var running sync.WaitGroup
	for worker := range workers {
		running.Go(func() {
			// Each takes a run of steps, since one step's result is the next one's start.
			s := searcher{db: db, text: []byte(f.Text), paths: f.Paths, counts: map[object.ID]int{}, files: map[snapshotPath]snapshot.File{}}
			for i := worker * len(steps) / workers; i < (worker+1)*len(steps)/workers; i++ {
				found[i], errs[i] = s.alters(&steps[i])
			}
		})
	}
	running.Wait()
	var kept []timeline.Step
	for i, err := range errs {
		switch {
		case errors.Is(err, object.ErrMissing) && f.Unsearched != nil:
			f.Unsearched(&steps[i])
		case err != nil:
			return nil, fmt.Errorf("search step %d: %w", steps[i].N, err)
		case found[i]:
			kept = append(kept, steps[i])
		}
	}
	return kept, nil
}

type snapshotPath struct {
	snapshot object.ID
	path     string
}

type searcher struct {
	db     *object.DB
	text   []byte
	paths  snapshot.Paths
	counts map[object.ID]int
	files  map[snapshotPath]snapshot.File
}

func (s *searcher) alters(step *timeline.Step) (bool, error) {
	changes, err := s.changes(step)
	if err != nil {
		return false, err
	}
	if found, err := s.anyAltered(changes); !found {
		return false, err
	}
	// Text that only went along with a renamed file was neither added nor removed.
	if changes, err = patch.FindRenames(s.db, changes); err != nil {
		return false, err
	}
	return s.anyAltered(changes)
}

// changes trusts a short list of files, which is quicker than comparing the snapshots.
func (s *searcher) changes(step *timeline.Step) ([]snapshot.Change, error) {
	const short = 4
	if step.FilesTotal > min(short, len(step.Files)) {
		return Changes(s.db, step)
	}
	changes := make([]snapshot.Change, len(step.Files))
	for i, f := range step.Files {
		old, oldErr := s.file(step.Before, cmp.Or(f.OldName(), f.Name()))
		now, nowErr := s.file(step.Snapshot, f.Name())
		if err := cmp.Or(oldErr, nowErr); err != nil {
			return nil, err
		}
		changes[i] = snapshot.Change{Path: f.Name(), From: f.OldName(), Old: old, New: now}
	}
	return changes, nil
}

func (s *searcher) anyAltered(changes []snapshot.Change) (bool, error) {
	for _, c := range changes {
		if chosen := s.paths.Match(c.Path) || c.From != "" && s.paths.Match(c.From); !chosen || c.Old.ID == c.New.ID {
			continue
		}
		old, oldErr := s.count(c.Old)
		now, nowErr := s.count(c.New)
		if err := cmp.Or(oldErr, nowErr); err != nil || old != now {
			return err == nil, err
		}
	}
	return false, nil
}

func (s *searcher) file(id object.ID, path string) (snapshot.File, error) {
	if f, ok := s.files[snapshotPath{id, path}]; ok {
		return f, nil
	}
	f, err := snapshot.Peek(s.db, id, path)
	if err == nil {
		s.files[snapshotPath{id, path}] = f
	}
	return f, err
}

func (s *searcher) count(f snapshot.File) (int, error) {
	if n, ok := s.counts[f.ID]; ok || f.IsZero() {
		return n, nil
	}
	_, data, err := s.db.Read(f.ID)
	if err != nil {
		return 0, err
	}
	s.counts[f.ID] = bytes.Count(data, s.text)
	return s.counts[f.ID], nil
}
