// Package revert works out what the files would be without a step or a turn,
// keeping everything that was done since, or with one picked back in. It writes nothing into the project.
package revert

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"

	"timemachine/internal/base/fail"
	"timemachine/internal/engine/snapshot"
	"timemachine/internal/engine/store"
	"timemachine/internal/git/gitrepo"
	"timemachine/internal/session/history"
	"timemachine/internal/session/standing"
	"timemachine/internal/session/timeline"
	"timemachine/internal/undo/plan"
	"timemachine/internal/undo/restore"
)

// ErrNothing means that no turn is left for undo to take out.
var ErrNothing = errors.New("there is nothing to undo")

// Request is one revert. Its methods read the timeline afresh, so that they can run under the project's lock.
type Request struct {
	Store *store.Store
	// Session holds the steps to take out.
	Session *timeline.Session
	plan.Selection
	// Pick makes the steps' changes, where a revert takes them out.
	Pick bool
}

// Outcome is the files without some steps.
type Outcome struct {
	restore.Derived
	// Name is the step or turn, as N or tN.
	Name string
	// Steps are those taken out, oldest first.
	Steps []*timeline.Step
	// Unknown lists the steps whose snapshot failed, and whose changes therefore stay.
	Unknown []int
	// RemovedBy is a step that had already taken some of the changes out, or nil.
	RemovedBy *timeline.Step
	// Present says that a pick had changes to make, and found every one of them made.
	Present bool
	// Moves are those of git's HEAD, which stay. So do git's changes to the files in Gits.
	Moves []gitrepo.Move
	Gits  []string
	// Clashes lists the files whose uncommitted work comes back without git's changes, since the two conflict.
	Clashes []string
	// Resolved lists those of Gits whose edits stay too, as part of a merge that is over.
	Resolved []string
	// PassedOver lists the later turns that an undo found nothing to take out of, and Earlier names what it would take next.
	PassedOver []int
	Earlier    string
	// Hook, unless 0, is the step of the user's hooks that goes with the one that was named.
	Hook int
	// Background lists the external steps that stay, though a background command of these turns may have made them.
	Background []int
}

// Leaves reports whether the steps did something to files that is not taken out.
func (o *Outcome) Leaves() bool { return len(o.Kept)+len(o.Unknown)+len(o.Gits) > 0 }

// view is the timeline at one moment.
type view struct {
	Request
	history *history.History
	steps   []timeline.Step
	out     standing.Removals
	// named says that the user chose the steps, so what an earlier command left of them goes too.
	named bool
}

func (r Request) read() (*view, error) {
	h := &history.History{Store: r.Store, Session: r.Session}
	steps, err := h.Steps(r.Session)
	if err != nil {
		return nil, err
	}
	out, err := standing.Removed(r.Store, steps)
	return &view{Request: r, history: h, steps: steps, out: out}, err
}

// Point takes one step, or the agent's steps of one turn, out of now. With a *ConflictError comes the Outcome's name.
func (r Request) Point(ctx context.Context, p history.Point, now *snapshot.Snapshot) (*Outcome, error) {
	v, err := r.read()
	if err != nil {
		return nil, err
	}
	if v.named = true; p.Turn > 0 {
		return v.turn(ctx, p.Turn, now)
	}
	name := fmt.Sprint(p.Step.N)
	o, err := v.takeOut(ctx, name, []*timeline.Step{p.Step}, now)
	if _, conflict := errors.AsType[*ConflictError](err); !conflict || v.Pick {
		return o, err
	}
	// A formatter rewrites the very lines that the step wrote.
	if hook := v.hookAfter(p.Step); hook != nil {
		if both, err := v.takeOut(ctx, name, []*timeline.Step{p.Step, hook}, now); err == nil {
			both.Hook = hook.N
			return both, nil
		}
	}
	return o, err
}

// hookAfter returns the first step in which the user's hooks changed a step's files, unless they changed others too.
func (v *view) hookAfter(step *timeline.Step) *timeline.Step {
	own := snapshot.Paths(history.PathsOf(v.Store.DB, step))
	for i := range v.steps {
		hook := &v.steps[i]
		if hook.N <= step.N || hook.Turn != step.Turn || hook.Tool != timeline.HookTool {
			continue
		}
		if paths := history.PathsOf(v.Store.DB, hook); slices.ContainsFunc(paths, own.Match) {
			if slices.ContainsFunc(paths, func(path string) bool { return !own.Match(path) }) {
				return nil
			}
			return hook
		}
	}
	return nil
}

// Latest takes out the latest turn whose changes are still there, or the latest such step where
// there are no turns, or a pick that came after. One that did something which cannot be taken out is reported, never passed over.
func (r Request) Latest(ctx context.Context, now *snapshot.Snapshot) (*Outcome, error) {
	v, err := r.read()
	if err != nil {
		return nil, err
	}
	var idle []int
	var laterMoves []gitrepo.Move
	var background []int
	units := v.units()
	for i, steps := range slices.Backward(units) {
		takenOut := slices.ContainsFunc(steps, func(s *timeline.Step) bool { return v.out.Files[s.N] != nil })
		if !takenOut {
			background = append(v.afterBackground(steps), background...)
		}
		if !slices.ContainsFunc(steps, v.stands) {
			// A turn that only talked or read is not worth a word, and one that is out already is known to be.
			if turn := turnOf(steps); turn > 0 && slices.ContainsFunc(steps, ranSomething) && !takenOut {
				idle = append(idle, turn)
			}
			laterMoves = append(v.allMoves(steps), laterMoves...)
			continue
		}
		o, err := v.takeOut(ctx, nameOf(steps), steps, now)
		if err == nil && len(o.Replay.Files)+len(o.Replay.Folders)+len(o.Replay.Sources) == 0 && !o.Leaves() {
			idle, laterMoves = append(idle, turnOf(steps)), append(o.Moves, laterMoves...)
			continue
		}
		if o != nil {
			o.PassedOver, o.Moves = slices.DeleteFunc(idle, func(turn int) bool { return turn == 0 }), append(o.Moves, laterMoves...)
			o.Background = background
			for _, earlier := range units[:i] {
				if slices.ContainsFunc(earlier, v.stands) {
					o.Earlier = nameOf(earlier)
				}
			}
		}
		return o, err
	}
	return &Outcome{Moves: laterMoves, Background: background}, fail.New("%w in session %s", ErrNothing, r.Session.ID)
}

// units groups the steps as undo takes them: by turn, or one by one where there are no turns. A pick is a unit of its own.
func (v *view) units() (units [][]*timeline.Step) {
	hasTurns := slices.ContainsFunc(v.steps, func(s timeline.Step) bool { return s.Turn > 0 })
	index := map[int]int{}
	for i := range v.steps {
		step := &v.steps[i]
		if IsPick(step) {
			units = append(units, []*timeline.Step{step})
		}
		if step.Kind != timeline.Tool || hasTurns && !step.ByAgent() {
			continue
		}
		// A hook's step goes with the call before it.
		if at, ok := index[step.Turn]; ok && (step.Turn > 0 || step.Tool == timeline.HookTool) {
			units[at] = append(units[at], step)
		} else {
			index[step.Turn], units = len(units), append(units, []*timeline.Step{step})
		}
	}
	// A subagent's turn may have gone on after a later one.
	last := func(steps []*timeline.Step) (n int) {
		for _, step := range steps {
			if n == 0 || step.Before != step.Snapshot {
				n = step.N
			}
		}
		return n
	}
	slices.SortStableFunc(units, func(a, b []*timeline.Step) int { return last(a) - last(b) })
	return units
}

// turnOf is 0 for a unit that is no turn.
func turnOf(unit []*timeline.Step) int {
	if IsPick(unit[0]) {
		return 0
	}
	return unit[0].Turn
}

func nameOf(unit []*timeline.Step) string {
	if turn := turnOf(unit); turn > 0 {
		return fmt.Sprint("t", turn)
	}
	return fmt.Sprint(unit[0].N)
}

// stands reports whether a step did something that has not been taken out.
func (v *view) stands(step *timeline.Step) bool {
	if IsPick(step) {
		return PickStands(v.Store, step)
	}
	return v.out.Ignored[step.N] == nil && step.IgnoredKept > 0 ||
		v.out.Files[step.N] == nil && (step.Before != step.Snapshot || step.SnapshotError != "" || len(restore.Lost(step)) > 0)
}

// afterBackground lists the standing changes that came between calls, once one of the steps had left a command running in their turn.
func (v *view) afterBackground(steps []*timeline.Step) (later []int) {
	at := slices.IndexFunc(steps, func(s *timeline.Step) bool { return s.Status == timeline.Background && s.Action == timeline.Shell })
	if at < 0 {
		return nil
	}
	for i := range v.steps {
		if s := &v.steps[i]; s.Kind == timeline.External && s.Source == "" && s.N > steps[at].N && s.Turn == steps[at].Turn && v.stands(s) && !slices.Contains(steps, s) {
			later = append(later, s.N)
		}
	}
	return later
}

func ranSomething(step *timeline.Step) bool {
	return step.SnapshotMS > 0 && step.Status != timeline.Denied
}

func (v *view) allMoves(steps []*timeline.Step) (moves []gitrepo.Move) {
	for _, step := range steps {
		moves = append(moves, v.moves(step)...)
	}
	return moves
}

func (v *view) turn(ctx context.Context, turn int, now *snapshot.Snapshot) (*Outcome, error) {
	var steps []*timeline.Step
	for i := range v.steps {
		if step := &v.steps[i]; step.Turn == turn && step.ByAgent() {
			steps = append(steps, step)
		}
	}
	return v.takeOut(ctx, fmt.Sprint("t", turn), steps, now)
}

// leftBy returns the paths that a command was told to leave alone, if they are now asked for.
func (v *view) leftBy(by *timeline.Step) (paths snapshot.Paths) {
	if by == nil || !v.named {
		return nil
	}
	for _, path := range by.Restore.Excluded {
		paths = append(paths, path.Name())
	}
	return paths
}

func (v *view) takeOut(ctx context.Context, name string, steps []*timeline.Step, now *snapshot.Snapshot) (*Outcome, error) {
	d := newDraft(v, now)
	run := func(d *draft) (*Outcome, error) { return d.takeOutAll(ctx, steps) }
	if v.Pick {
		run = func(d *draft) (*Outcome, error) { return d.pickAll(ctx, steps) }
	}
	o, err := run(d)
	if err != nil {
		return nil, err
	}
	if o.Name = name; len(d.conflicts) > 0 {
		return o, d.refusal(run)
	}
	if v.Pick {
		o.Derived, err = d.finish()
		o.Present = len(o.Steps) > 0 && d.foundAll()
		return o, err
	}
	o.Moves, o.Gits, o.Clashes = v.allMoves(steps), slices.Sorted(maps.Keys(d.gits)), slices.Sorted(maps.Keys(d.clashes))
	o.Resolved, o.Background = slices.Sorted(maps.Keys(d.resolved)), v.afterBackground(steps)
	o.Derived, err = d.finish()
	o.Kept = restore.WithUncovered(o.Kept, v.Selection, steps, d.lost)
	return o, err
}
