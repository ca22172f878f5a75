package ledger

import (
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"timemachine/internal/base/linediff"
	"timemachine/internal/engine/capture"
	"timemachine/internal/engine/snapshot"
	"timemachine/internal/git/object"
	"timemachine/internal/session/timeline"
)

// The hooks of one event run side by side, so the user's formatter may write after we have looked.
// Nothing says who wrote a file, and a person may save one at the same time. So a change is a
// hook's only if it was made while hooks ran, and two of these hold:
//   - it changes nothing but the layout;
//   - it is to a file that the agent wrote;
//   - the run was short, and its end is known exactly.
const (
	// hookLead is how long a hook may have been running when ours starts.
	hookLead = 500 * time.Millisecond
	// hookTime is how long hooks are taken to run when their end is not known.
	hookTime = 10 * time.Second
	// maxExactRun is the longest run in which a person is not expected to edit the agent's files.
	maxExactRun = 5 * time.Second
	// maxChecked is how many files are compared one by one before a snapshot is the cheaper way.
	maxChecked = 16
	// hookSource stands for the hooks among the sources of outside changes. No session has such an id.
	hookSource = "-hooks"
)

// HooksBegin notes that the user's hooks may be running, after an agent's call or else its
// turn. They cannot have begun before the previous event.
func (b *Book) HooksBegin(agent string, wholeTurn bool, previous time.Time) {
	now := time.Now().UTC()
	run := timeline.HookRun{Agent: agent, Turn: b.State.Turn, After: b.State.Last, From: now.Add(-hookLead), Until: now.Add(hookTime)}
	if previous.After(run.From) {
		run.From = previous
	}
	if wholeTurn {
		run.After = -1
	}
	b.State.Hooks = append(b.State.Hooks, run)
}

// HooksEnd notes that an agent's hooks are over. It reports whether they changed what the agent
// wrote: a snapshot is then due at once, before a person's edit gets mixed with theirs.
func (b *Book) HooksEnd(agent string, exact func(timeline.HookRun) bool) (due bool) {
	now := time.Now().UTC()
	for i := range b.State.Hooks {
		run := &b.State.Hooks[i]
		if run.Over || run.Agent != agent {
			continue
		}
		sure := exact(*run)
		if run.Over = true; sure || now.Before(run.Until) {
			run.Until = now
		}
		run.Brief = sure && now.Sub(run.From) < maxExactRun
		if written := b.writtenBefore(*run); sure && len(written) > 0 && (len(written) > maxChecked || !b.Stored(written)) {
			due, run.Exact = true, run.Brief
		}
	}
	return due
}

// writtenBefore lists, resolved, the files that the hooks of a run were started for.
func (b *Book) writtenBefore(run timeline.HookRun) (files []string) {
	_ = b.Backward(func(step *timeline.Step) bool {
		if step.Kind != timeline.Baseline && (step.N <= run.After || step.Turn < run.Turn) {
			return false
		}
		for _, f := range step.Files {
			if step.ByAgent() && step.Turn >= run.Turn && f.Change != "D" {
				files = append(files, filepath.Join(b.store.Root, f.Name()))
			}
		}
		return true
	})
	slices.Sort(files)
	return slices.Compact(files)
}

// hookJudge tells the hooks' changes from a person's, for one look at the files.
type hookJudge struct {
	*Book
	written map[int][]string // by run
	// step is worded once a change is found.
	step *timeline.Step
}

func (j *hookJudge) owns(c snapshot.Change) bool {
	if len(j.State.Hooks) == 0 || c.Old.IsZero() || c.New.IsZero() {
		return false
	}
	path := filepath.Join(j.store.Root, c.Path)
	info, err := os.Lstat(path)
	if err != nil {
		return false
	}
	onlyLayout := sync.OnceValue(func() bool { return j.onlyLayout(c) })
	for i, run := range slices.Backward(j.State.Hooks) {
		// File times lag behind the clock by up to a tick.
		const tick = 10 * time.Millisecond
		if at := info.ModTime(); at.After(run.Until) || at.Add(tick).Before(run.From) {
			continue
		}
		if !run.Exact && !onlyLayout() {
			continue // which spares reading the whole session
		}
		if _, ok := j.written[i]; !ok {
			since := run
			if !run.Exact {
				since.After, since.Turn = -1, 0 // for its layout, any file that the agent wrote will do
			}
			j.written[i] = j.writtenBefore(since)
		}
		_, written := slices.BinarySearch(j.written[i], path)
		agents := written && run.Exact
		layout := (agents || (written || run.Brief) && !info.ModTime().Before(run.From)) && onlyLayout()
		if !layout && !agents {
			continue
		}
		if j.step == nil {
			j.step = &timeline.Step{
				Kind: timeline.Tool, Tool: timeline.HookTool, Doing: timeline.Doing{Action: timeline.Other},
				Target: "after a call", Turn: run.Turn, Agent: run.Agent,
			}
			if run.After < 0 {
				j.step.Target = "after the turn"
			}
		}
		j.step.Approximate = j.step.Approximate || !layout || !run.Brief
		return true
	}
	return false
}

func (b *Book) onlyLayout(c snapshot.Change) bool {
	var texts [2][]byte
	for i, f := range [...]snapshot.File{c.Old, c.New} {
		size, err := b.store.DB.Size(f.ID)
		if err != nil || size > maxCompared || f.Mode == object.Symlink || c.Old.Perm != c.New.Perm {
			return false
		}
		if _, texts[i], err = b.store.DB.Read(f.ID); err != nil {
			return false
		}
	}
	return linediff.SameButLayout(texts[0], texts[1])
}

// forgetHooks drops the runs whose changes have all been seen.
func (b *Book) forgetHooks() {
	b.State.Hooks = slices.DeleteFunc(b.State.Hooks, func(run timeline.HookRun) bool { return run.Over || time.Now().After(run.Until) })
}

// CatchUpHooks is CatchUp if hooks have changed files since the session last looked, and else does
// nothing. A turn's last hooks have no event after them, and its undo must take their changes too.
func (l *Ledger) CatchUpHooks(taken capture.Result) error {
	state, err := l.Session.State()
	if err != nil || len(state.Hooks) == 0 || state.Settled == taken.Snapshot {
		return err
	}
	reader := &Book{Writer: &timeline.Writer{Session: l.Session, State: state}, store: l.Store}
	old, err := reader.load(state.Settled)
	if err != nil {
		return nil // damage to an old snapshot is for the next look to report
	}
	now, err := reader.load(taken.Snapshot)
	if err != nil {
		return err
	}
	changes, _, _ := snapshot.Compare(old, now)
	if judge := (hookJudge{Book: reader, written: map[int][]string{}}); !slices.ContainsFunc(changes, judge.owns) {
		return nil
	}
	return Write(l.Store, l.Session, func(b *Book) error { return b.Look(taken) })
}
