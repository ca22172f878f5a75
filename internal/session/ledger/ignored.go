package ledger

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"timemachine/internal/engine/capture"
	"timemachine/internal/engine/ignoredfiles"
	"timemachine/internal/engine/keep"
	"timemachine/internal/engine/snapshot"
	"timemachine/internal/session/timeline"
)

// maxUnfollowed is how many folders the state names, since every event writes it.
const maxUnfollowed = 5

// ListIgnored notes the ignored files that a call is about to be able to change:
// an edit's own, or else all, for which taken needs capture.Options.ListIgnored.
func (b *Book) ListIgnored(call timeline.Call, taken capture.Result) {
	b.reportIgnored(b.listIgnored(call, taken))
}

func (b *Book) listIgnored(call timeline.Call, taken capture.Result) error {
	deleted := b.stillDeleted(call)
	if len(call.Files) == 0 && len(taken.Ignored)+len(deleted) == 0 {
		b.State.Unfollowed, b.State.UnfollowedTotal = nil, 0
		return nil
	}
	snap, err := b.load(taken.Snapshot)
	if err != nil {
		return err
	}
	ignores := ignoredBy(snap)
	var list ignoredfiles.List
	if len(call.Files) == 0 {
		list = ignoredfiles.Survey(b.store.Root, taken.Ignored, ignores)
		folders := list.Unfollowed()
		b.State.Unfollowed, b.State.UnfollowedTotal = folders[:min(len(folders), maxUnfollowed)], len(folders)
	} else {
		var paths []string
		for _, file := range call.Files {
			if path, ok := b.store.Rel(file); ok {
				paths = append(paths, path)
			}
		}
		list = ignoredfiles.Named(b.store.Root, paths, ignores)
	}
	if list = append(list, deleted...); len(list) == 0 {
		return nil
	}
	return list.Save(ignoredFile(b.Session, call))
}

func ignoredBy(snap *snapshot.Snapshot) ignoredfiles.Ignores {
	coverage := snap.Coverage()
	return func(path string) bool {
		if held, _ := snap.Lookup(path); !held.IsZero() {
			return false
		}
		reason, _ := coverage.Gap(path, false)
		return reason == snapshot.Ignored
	}
}

func ignoredFile(session *timeline.Session, call timeline.Call) string {
	return filepath.Join(session.Dir, "ignored-"+timeline.Hash([]byte(call.Step.CallID)))
}

// withIgnored puts on a call's step the ignored files that changed while it ran, and has
// it written. Only then does it keep other calls from claiming them, so a kill loses none.
func (b *Book) withIgnored(call *timeline.Call, write func() error) error {
	if !call.Writes {
		return write()
	}
	file, step := ignoredFile(b.Session, *call), &call.Step
	list, err := ignoredfiles.Load(file)
	if errors.Is(err, fs.ErrNotExist) {
		return write()
	}
	b.reportIgnored(err)
	if step.Status == timeline.Denied || step.Status == timeline.Error && !call.Unbounded() {
		// It wrote nothing, but no other step will name what a command took for its doing.
		list, _ = ignoredfiles.Load(file + leftSuffix)
		step.Approximate = step.Approximate || len(list) > 0
	}
	changes := list.Changes(b.store.Root)
	var others []runningCall
	if len(changes) > 0 {
		others = b.runningBeside(*call)
	}
	if call.Unbounded() {
		for _, other := range others {
			changes = b.leaveTo(other, changes)
		}
		shared := len(b.State.Background) > 0 || slices.ContainsFunc(others, runningCall.Unbounded)
		step.Approximate = step.Approximate || shared && len(changes) > 0
	}
	b.nameIgnored(step, file, changes)
	if err := write(); err != nil {
		return err
	}
	for _, other := range others {
		b.reportIgnored(other.list.Accept(changes).Save(other.file))
	}
	if call.Unbounded() && len(b.State.Background) > 0 && step.Status != timeline.Denied {
		b.reportIgnored(list.Accept(changes).Save(b.backgroundFile()))
	} else {
		b.acceptInBackground(func(path string) bool {
			return slices.ContainsFunc(changes, func(c ignoredfiles.Change) bool { return c.Path == path })
		})
	}
	_, _, _ = os.Remove(file), os.Remove(file+leftSuffix), os.Remove(file+keep.IndexSuffix) // else they go with the session
	return nil
}

// nameIgnored puts changes on the step. The copies from before them are listed beside file.
func (b *Book) nameIgnored(step *timeline.Step, file string, changes []ignoredfiles.Change) {
	kept := b.recordKept(step, file, changes)
	step.Ignored, step.IgnoredTotal, step.IgnoredKept = nil, 0, 0
	for _, c := range changes {
		if c.Created() {
			continue
		}
		change := timeline.IgnoredChange{Path: timeline.NewPath(c.Name()), Change: "M", Kept: kept[c.Name()]}
		if c.Deleted() {
			change.Change = "D"
		}
		if change.Kept {
			step.IgnoredKept++
		}
		if step.IgnoredTotal++; step.IgnoredTotal <= timeline.MaxListed {
			step.Ignored = append(step.Ignored, change)
		}
	}
}

// reportIgnored keeps a failure to follow ignored files from costing the step or its snapshot.
func (b *Book) reportIgnored(err error) {
	if err != nil {
		b.store.Report("changes to ignored files could not be followed: " + err.Error())
	}
}

// runningCall is a call of any session, with the ignored files as it found them.
type runningCall struct {
	timeline.Call
	file string
	list ignoredfiles.List
}

// leftSuffix ends the name of the list of files whose changes were left to an edit.
const leftSuffix = ".left"

// leaveTo returns changes without those to the files that other is editing.
func (b *Book) leaveTo(other runningCall, changes []ignoredfiles.Change) (rest []ignoredfiles.Change) {
	if other.Unbounded() {
		return changes
	}
	var left ignoredfiles.List
	for _, c := range changes {
		if !c.Deleted() && slices.Contains(other.list, c.Entry) {
			left = append(left, c.Entry)
		} else {
			rest = append(rest, c)
		}
	}
	if len(left) > 0 {
		earlier, _ := ignoredfiles.Load(other.file + leftSuffix)
		earlier = slices.DeleteFunc(earlier, func(e ignoredfiles.Entry) bool { return slices.Contains(left, e) })
		b.reportIgnored(append(earlier, left...).Save(other.file + leftSuffix))
	}
	return rest
}

func (b *Book) runningBeside(self timeline.Call) (running []runningCall) {
	sessions, _ := timeline.Begun(b.store) // one that cannot be read may name a change a second time
	for _, session := range sessions {
		state, own := b.State, session.ID == b.ID
		if !own {
			var err error
			if state, err = session.State(); err != nil || !state.Live() {
				continue
			}
		}
		for _, call := range state.Open {
			file := ignoredFile(session, call)
			if list, err := ignoredfiles.Load(file); err == nil && (!own || call.Step.CallID != self.Step.CallID) {
				running = append(running, runningCall{call, file, list})
			}
		}
	}
	return running
}
