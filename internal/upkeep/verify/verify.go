// Package verify proves that every listed step can be restored, by reading all
// that it needs, and mends what can be mended.
package verify

import (
	"errors"
	"fmt"
	"slices"

	"timemachine/internal/engine/store"
	"timemachine/internal/git/object"
	"timemachine/internal/session/timeline"
)

// Unkept is the reason given for a whole snapshot that stock git would prune.
const Unkept = "kept by no ref"

// Report is what a check found.
type Report struct {
	Sessions int `json:"sessions"`
	// Steps counts those that have a snapshot; Without those that expired or never had one.
	Steps   int `json:"steps"`
	Without int `json:"without_snapshot"`
	Objects int `json:"objects"`
	// TornLines counts the lines of timelines that are no step.
	TornLines int     `json:"torn_lines"`
	Faults    []Fault `json:"faults"`

	objects *checker
	unkept  map[string]object.ID // by the ref that should keep it
}

// Fault is a step that cannot be relied on, and the first reason why.
type Fault struct {
	Session string `json:"session"`
	N       int    `json:"n"`
	// State is "snapshot", "before" or "safety": the field that names the snapshot.
	State string `json:"state"`
	// Path is the file or folder at fault; "" for the snapshot as a whole.
	timeline.Path
	Reason string `json:"reason"`
}

// Check reads every object that the steps of any session need. It takes no lock and writes nothing.
func Check(st *store.Store) (*Report, error) {
	report, err := check(st)
	if err == nil && len(report.Faults) > 0 {
		// A clean-up may have removed steps, and then their objects, since we listed them.
		return check(st)
	}
	return report, err
}

func check(st *store.Store) (*Report, error) {
	sessions, err := timeline.Sessions(st)
	if err != nil {
		return nil, err
	}
	r := &Report{Sessions: len(sessions), Faults: []Fault{}, unkept: map[string]object.ID{}}
	objects := newChecker(st.DB)
	for _, s := range slices.Backward(sessions) {
		if err := r.addSession(s, objects); err != nil {
			return nil, fmt.Errorf("check session %s: %w", s.ID, err)
		}
	}
	r.Objects, r.objects = len(objects.seen), objects
	// A handle of their own keeps the pulled objects from standing in for lost ones in a repair.
	for _, s := range timeline.Pulled(store.At(st.Settings, st.Root)) {
		own := newChecker(timeline.PulledObjects(s.Dir))
		if err := errors.Join(r.addSession(s, own), own.db.Close()); err != nil {
			return nil, fmt.Errorf("check session %s: %w", s.ID, err)
		}
		r.Sessions, r.Objects = r.Sessions+1, r.Objects+len(own.seen)
	}
	return r, nil
}

func (r *Report) addSession(s *timeline.Session, objects *checker) error {
	steps, err := s.Steps()
	if err != nil {
		return err
	}
	torn, err := s.Unreadable()
	if err != nil {
		return err
	}
	r.TornLines += torn
	// A ref is written before its step, so it is read after it.
	refs, err := objects.db.Refs(s.RefPrefix())
	if err != nil {
		return err
	}
	for i := range steps {
		step := &steps[i]
		if step.Snapshot.IsZero() || step.Expired {
			r.Without++
			continue
		}
		r.Steps++
		var faults []Fault
		for _, state := range statesOf(step) {
			fault := Fault{Session: s.ID, N: step.N, State: state.field}
			if found := objects.once(state.id, objects.snapshot); found != nil {
				fault.Path, fault.Reason = timeline.NewPath(found.path), found.reason()
			} else if ref := s.Ref(state.id); refs[ref] != state.id && !s.Pulled() {
				fault.Reason, r.unkept[ref] = Unkept, state.id
			} else {
				continue
			}
			faults = append(faults, fault)
		}
		if len(faults) > 0 {
			r.Faults = append(r.Faults, faults[0])
		}
	}
	return nil
}

type state struct {
	field string
	id    object.ID
}

// statesOf lists the snapshots that restoring, reverting or undoing a step reads.
func statesOf(step *timeline.Step) []state {
	states := []state{{"snapshot", step.Snapshot}, {"before", step.Before}}
	if step.Restore != nil {
		states = append(states, state{"safety", step.Restore.Safety})
	}
	return slices.DeleteFunc(states, func(s state) bool { return s.id.IsZero() })
}
