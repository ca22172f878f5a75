package ledger

import (
	"path/filepath"
	"slices"
	"time"

	"timemachine/internal/engine/capture"
	"timemachine/internal/engine/snapshot"
	"timemachine/internal/git/object"
	"timemachine/internal/session/timeline"
)

// Outside is the reason given for a write that is not in the project.
const Outside = "outside the project"

// Baseline makes a snapshot the session's step 0, unless it has one.
func (b *Book) Baseline(taken capture.Result, torn bool) error {
	if !b.State.Baseline.IsZero() {
		return nil
	}
	var snap *snapshot.Snapshot
	if err := b.mending(func() (err error) { snap, err = b.load(taken.Snapshot); return err }); err != nil {
		return err
	}
	step := &timeline.Step{Kind: timeline.Baseline, Snapshot: snap.ID, Torn: torn}
	stamp(step, taken, snap)
	if err := b.keep(snap.ID); err != nil {
		return err
	}
	b.State.Looked = time.Now().UTC()
	b.noteMoves(&timeline.Step{}, taken.Head, taken.Head) // a merge may be open already
	return b.Append(step)
}

// Look accounts for the files as they are between calls. Changes that a call
// still running may have made are left for it to claim.
func (b *Book) Look(taken capture.Result) error { return b.catchUp(taken, false) }

// catchUp with all set leaves nothing to the calls that are still running.
func (b *Book) catchUp(taken capture.Result, all bool) error {
	err := b.settle(taken, nil, func(path string) claim {
		c := b.unlessOpen(path, "", nobodys)
		if c == pending && all {
			return unsure
		}
		return c
	})
	if err != nil {
		return err
	}
	return b.noteBackground()
}

// Close makes a step of a call that cannot have changed any file.
func (b *Book) Close(call timeline.Call) (*timeline.Step, error) {
	step := &call.Step
	if step.SnapshotError == "" {
		step.Before, step.Snapshot = b.State.Snapshot, b.State.Snapshot
		step.SnapshotError, step.Head = b.State.SnapshotError, b.State.Head
	}
	return step, b.withIgnored(&call, func() error { return b.Append(step) })
}

// CloseWrite makes a step of a call that can change files, given the snapshot after it.
func (b *Book) CloseWrite(call timeline.Call, taken capture.Result) (*timeline.Step, error) {
	step := &call.Step
	// With no snapshot from before the call, its changes cannot be told from earlier ones.
	blind := step.Before.IsZero() && step.Status != timeline.Denied
	step.Approximate, step.Torn = step.Approximate || blind, blind
	if err := b.Baseline(taken, blind); err != nil {
		return nil, err
	}
	if call.Unbounded() && step.Status != timeline.Denied {
		if blind {
			step.Head = b.State.Head
		}
		b.noteMoves(step, step.Head, taken.Head)
		if gone := b.unstashed(); taken.Head != "" && !blind {
			step.Unstashed = gone
		}
	}
	owns, err := b.ownership(call, taken)
	if err != nil {
		return nil, err
	}
	for _, file := range call.Files {
		if err := b.mending(func() error { return b.noteUncovered(file, step, taken) }); err != nil {
			return nil, err
		}
	}
	claimOf := func(path string) claim {
		if owns(path) {
			return mine
		}
		return b.unlessOpen(path, step.CallID, nobodys)
	}
	return step, b.withIgnored(&call, func() error { return b.settle(taken, step, claimOf) })
}

func (b *Book) ownership(call timeline.Call, taken capture.Result) (func(path string) bool, error) {
	step := call.Step
	switch {
	case step.Status == timeline.Denied, len(call.Files) > 0 && step.Status != timeline.OK:
		return func(string) bool { return false }, nil
	case len(call.Files) > 0:
		return func(path string) bool { return b.names(call, path) }, nil
	}
	others := slices.DeleteFunc(slices.Clone(b.State.Open), func(c timeline.Call) bool { return !c.Writes || c.Step.CallID == step.CallID })
	if len(others) == 0 {
		return func(string) bool { return true }, nil
	}
	// Beside other calls, this one owns what changed while it ran and no edit names.
	during, err := b.changed(step.Before, taken.Snapshot)
	if err != nil && !object.IsLoss(err) {
		return nil, err
	}
	return func(path string) bool {
		_, ok := during[path]
		return (ok || err != nil) && !slices.ContainsFunc(others, func(other timeline.Call) bool { return b.names(other, path) })
	}, nil
}

// names reports whether path is one of the files that an edit is to write.
func (b *Book) names(call timeline.Call, path string) bool {
	return slices.Contains(call.Files, filepath.Join(b.store.Root, path))
}

// unlessOpen returns pending if a running call, other than self, can have changed path.
func (b *Book) unlessOpen(path, self string, otherwise claim) claim {
	for _, call := range b.State.Open {
		if call.Writes && call.Step.CallID != self && call.Step.Status != timeline.Denied && (call.Unbounded() || b.names(call, path)) {
			return pending
		}
	}
	return otherwise
}

// noteUncovered says so on the step if the file that it wrote is in no snapshot.
func (b *Book) noteUncovered(file string, step *timeline.Step, taken capture.Result) error {
	path, ok := b.store.Rel(file)
	if step.Status != timeline.OK || recordedElsewhere(step, file) {
		return nil
	}
	if !ok {
		addSkip(step, file, Outside)
		return nil
	}
	snap, err := b.load(taken.Snapshot)
	if err != nil {
		return err
	}
	if held, err := snap.Lookup(path); err != nil || !held.IsZero() {
		return err
	}
	reason, err := snap.Coverage().Gap(path, false)
	if reason != "" {
		addSkip(step, path, reason)
	}
	return err
}
