package ledger

import (
	"path/filepath"
	"slices"
	"time"

	"timemachine/internal/engine/capture"
	"timemachine/internal/engine/snapshot"
	"timemachine/internal/engine/store"
	"timemachine/internal/git/object"
	"timemachine/internal/session/timeline"
)

// Share is what a call changed in a work tree that it did not begin in.
type Share struct {
	paths map[string]bool
	// blind says that there is no snapshot from before the call, and unsure that another call ran beside it.
	blind, unsure bool
}

// ShareOf returns a call's part in what changed in st during its visit, or nil
// if it has none. The call is open in home. Work trees are where other agents
// work, so a change that one of their calls accounts for is theirs.
func ShareOf(st, home *store.Store, callID string, v timeline.Visit, taken capture.Result) (*Share, error) {
	if taken.Snapshot == v.Before {
		return nil, nil
	}
	if v.Before.IsZero() || !st.DB.Has(v.Before) {
		if !v.Named {
			return nil, nil
		}
		return &Share{blind: true}, nil
	}
	// With no session of its own, this reader counts the caller's subagents as others too.
	reader := &Book{Writer: &timeline.Writer{Session: &timeline.Session{}}, store: st}
	during, err := reader.changed(v.Before, taken.Snapshot)
	if err != nil {
		return nil, err
	}
	foreign, _ := reader.otherSessions(v.Time)
	rivals := rivalsIn(st, home, callID)
	share := &Share{paths: map[string]bool{}}
	for path, file := range during {
		full := filepath.Join(st.Root, path)
		other, written := foreign[path]
		theirs := written && (!v.Named || other.exact && other.file == file) || slices.ContainsFunc(rivals, func(c timeline.Visit) bool {
			return slices.Contains(c.Files, full) || len(c.Files) == 0 && c.Named && !v.Named
		})
		if slices.Contains(v.Files, full) || len(v.Files) == 0 && !theirs {
			share.paths[path] = true
		}
	}
	if len(share.paths) == 0 {
		return nil, nil
	}
	share.unsure = len(v.Files) == 0 && slices.ContainsFunc(rivals, func(c timeline.Visit) bool { return len(c.Files) == 0 && (c.Named || !v.Named) })
	return share, nil
}

// rivalsIn lists the other running calls that can change st. One that began there counts as naming it.
func rivalsIn(st, home *store.Store, self string) (rivals []timeline.Visit) {
	for _, project := range []*store.Store{st, home} {
		sessions, _ := timeline.Begun(project) // one that cannot be read has no claim
		for _, session := range sessions {
			if time.Since(session.Touched()) > timeline.IdleLimit {
				continue
			}
			state, err := session.State()
			if err != nil || !state.Live() {
				continue
			}
			here := project.Root == st.Root
			if here && len(state.Background) > 0 {
				rivals = append(rivals, timeline.Visit{Named: true})
			}
			for _, call := range state.Open {
				if call.Step.CallID == self {
					continue
				}
				if here && call.Writes {
					rivals = append(rivals, timeline.Visit{Named: true, Files: call.Files})
				}
				rivals = append(rivals, slices.DeleteFunc(call.Visits, func(v timeline.Visit) bool { return v.Root != st.Root })...)
			}
		}
	}
	return rivals
}

// CloseVisit makes a step of a call's share, as if the session had looked when the call began.
func (b *Book) CloseVisit(step timeline.Step, v timeline.Visit, share *Share, taken capture.Result) (*timeline.Step, error) {
	step.Approximate = step.Approximate || share.unsure
	if share.blind {
		step.Before = object.ID{}
		return b.CloseWrite(timeline.Call{Step: step, Writes: true, Files: v.Files}, taken)
	}
	if b.State.Looked.Before(v.Time) {
		if err := b.Look(capture.Result{Snapshot: v.Before, Head: v.Head}); err != nil {
			return nil, err
		}
		b.State.Looked = v.Time
	}
	if step.Before = v.Before; len(v.Files) == 0 {
		b.noteMoves(&step, v.Head, taken.Head)
	}
	return &step, b.settle(taken, &step, func(path string) claim {
		if share.paths[path] {
			return mine
		}
		return b.unlessOpen(path, step.CallID, nobodys)
	})
}

// recordedElsewhere reports whether a file that the step wrote is in another project's timeline.
func recordedElsewhere(step *timeline.Step, file string) bool {
	return slices.ContainsFunc(step.Elsewhere, func(root string) bool { return snapshot.Within(file, root) })
}
