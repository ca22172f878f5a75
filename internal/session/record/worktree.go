package record

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"timemachine/internal/base/disk"
	"timemachine/internal/engine/store"
	"timemachine/internal/session/event"
	"timemachine/internal/session/ledger"
	"timemachine/internal/session/timeline"
)

// outer is the timeline that passed an event on to a worktree's.
type outer struct {
	session *timeline.Session
	turn    int
}

// divert leaves a call that is made in a linked worktree to that project, so that its
// step here points there. It also plans the call's visits to the other work trees.
func (r *Recorder) divert(state *timeline.State, call *timeline.Call, cwd string) {
	if r.outer != nil {
		return
	}
	worktree, inWorktree := store.Worktree(r.Store.Settings, r.Store.Root, cwd)
	if inWorktree {
		join(state, worktree)
	}
	if call.Writes {
		call.Visits = r.planVisits(state, call, cwd, cmp.Or(worktree, r.Store.Root))
	}
	if inWorktree {
		call.Step.Worktree, call.Diverted, call.Writes, call.Files = worktree, call.Writes, false, nil
	}
}

// join notes that the session has a timeline in another work tree, which then hears of its turns and its end.
func join(state *timeline.State, root string) {
	if !slices.Contains(state.Worktrees, root) {
		state.Worktrees = append(state.Worktrees, root)
	}
}

// inner returns the recorder of the same session in another work tree. The caller closes its store.
func (r *Recorder) inner(root string, turn int) (*Recorder, error) {
	st, err := store.Create(r.Store.Settings, root)
	session := timeline.At(st, r.Session.ID)
	session.Hurried = r.InHook
	return &Recorder{Store: st, Session: session, InHook: r.InHook, Tell: r.Tell, Delivery: r.Delivery, outer: &outer{r.Session, turn}}, err
}

// forward passes an event on to the linked worktrees, each a project of its own.
func (r *Recorder) forward(ctx context.Context, e *event.Event, todo *work) error {
	var errs []error
	for _, root := range todo.removed {
		errs = append(errs, r.closeRemoved(root, e))
	}
	for _, root := range todo.worktrees {
		if !disk.Exists(root) {
			continue
		}
		inner, err := r.inner(root, todo.turn)
		if err != nil {
			errs = append(errs, err)
			continue
		}
		passed := *e
		if !r.worksIn(root, store.Resolve(e.Cwd)) {
			// The worktree hears only of those calls in the batch that it already knows.
			state, err := inner.Session.State()
			passed.Cwd, passed.Calls = root, slices.DeleteFunc(slices.Clone(e.Calls), func(c event.Call) bool {
				return e.Kind != event.CallEnd && (err != nil || findCall(state, callID(c)) == nil)
			})
		} else if e.Kind == event.BatchEnd {
			passed.Calls = slices.DeleteFunc(slices.Clone(e.Calls), func(c event.Call) bool { return r.ranOutside(callID(c), root) })
		}
		errs = append(errs, inner.Handle(ctx, &passed), inner.Store.Close())
	}
	return errors.Join(errs...)
}

// worksIn reports whether calls made in cwd go to the worktree at root. One work tree can lie inside another.
func (r *Recorder) worksIn(root, cwd string) bool {
	worktree, _ := store.Worktree(r.Store.Settings, r.Store.Root, cwd)
	return worktree == root
}

// dropRemoved takes the worktrees that are gone off the session's list.
func dropRemoved(state *timeline.State) (removed []string) {
	state.Worktrees = slices.DeleteFunc(state.Worktrees, func(root string) bool {
		gone := !disk.Exists(root)
		if gone {
			removed = append(removed, root)
		}
		return gone
	})
	return removed
}

// closeRemoved ends the session in a worktree that is gone, and makes steps of its open calls.
func (r *Recorder) closeRemoved(root string, e *event.Event) error {
	st, err := store.Open(r.Store.Settings, root)
	session := timeline.At(st, r.Session.ID)
	if err != nil || !disk.Exists(session.Dir) {
		return nil //nolint:nilerr // no timeline, so none to close
	}
	session.Hurried = r.InHook
	return ledger.Write(st, session, func(b *ledger.Book) error {
		for _, c := range e.Calls {
			if call := findCall(b.State, callID(c)); call != nil && e.Kind == event.CallEnd {
				conclude(call, c.Command, c.Outcome)
			}
		}
		b.State.Ended, b.State.Detached, b.State.Background = true, nil, nil
		for _, call := range slices.Clone(b.State.Open) {
			call.Step.Status, call.Step.SnapshotError = cmp.Or(call.Step.Status, timeline.Interrupted), "the worktree was removed"
			if _, err := b.Close(call); err != nil {
				return err
			}
		}
		return nil
	})
}

// changedWorktree reports whether a diverted call's step in its worktree changed files.
func (r *Recorder) changedWorktree(call timeline.Step) bool {
	steps, _ := timeline.At(store.At(r.Store.Settings, call.Worktree), r.Session.ID).Tail(recentSteps, nil)
	for _, step := range slices.Backward(steps) {
		if step.CallID == call.CallID {
			return step.FilesTotal > 0
		}
	}
	return false
}

// recentSteps is how far back a call that has just ended is looked for.
const recentSteps = 100

// ranOutside reports whether a recent call began outside the worktree, as the one that enters it does.
func (r *Recorder) ranOutside(id, worktree string) bool {
	steps, _ := r.Session.Tail(recentSteps, nil)
	return slices.ContainsFunc(steps, func(s timeline.Step) bool { return s.CallID == id && s.Worktree != worktree })
}

// follow brings a visited work tree's timeline up to the outer session, of whose events it has heard none.
func (r *Recorder) follow(b *ledger.Book) error {
	state, err := r.outer.session.State()
	if err != nil {
		return err
	}
	b.State.Ended, b.State.Host, b.State.Transcript = state.Ended, state.Host, state.Transcript
	return r.joinTurn(b, &work{})
}

// joinTurn brings a worktree to the outer timeline's turn. It cannot count for
// itself, since it hears of no prompt until a call is made in it.
func (r *Recorder) joinTurn(b *ledger.Book, todo *work) error {
	if r.outer == nil || r.outer.turn <= b.State.Turn {
		return nil
	}
	turns, _ := r.outer.session.Turns(r.outer.turn) // the number matters more than the prompt
	turn := turns[r.outer.turn]
	turn.N = r.outer.turn
	return r.beginTurn(b, turn, todo)
}
