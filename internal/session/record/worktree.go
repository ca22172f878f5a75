package record

import (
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

// divert leaves a call that is made in a linked worktree to that project. Its step here only points there.
func (r *Recorder) divert(state *timeline.State, call *timeline.Call, cwd string) {
	worktree, ok := store.Worktree(r.Store.Settings, r.Store.Root, cwd)
	if !ok {
		return
	}
	call.Step.Worktree, call.Writes, call.Files = worktree, false, nil
	if !slices.Contains(state.Worktrees, worktree) {
		state.Worktrees = append(state.Worktrees, worktree)
	}
}

// forward passes an event on to the linked worktrees, each a project of its own.
func (r *Recorder) forward(ctx context.Context, e *event.Event, todo *work) error {
	var errs []error
	for _, root := range todo.worktrees {
		if !disk.Exists(root) {
			continue
		}
		st, err := store.Create(r.Store.Settings, root)
		if err != nil {
			errs = append(errs, err)
			continue
		}
		inner := Recorder{Store: st, Session: timeline.At(st, r.Session.ID), InHook: r.InHook, Tell: r.Tell, outer: &outer{r.Session, todo.turn}}
		passed := *e
		if _, inside := st.Rel(store.Resolve(e.Cwd)); !inside {
			// The worktree hears only of those calls in the batch that it already knows.
			state, err := inner.Session.State()
			passed.Cwd, passed.Calls = root, slices.DeleteFunc(slices.Clone(e.Calls), func(c event.Call) bool {
				return e.Kind != event.CallEnd && (err != nil || findCall(state, callID(c)) == nil)
			})
		} else if e.Kind == event.BatchEnd {
			passed.Calls = slices.DeleteFunc(slices.Clone(e.Calls), func(c event.Call) bool { return r.ranOutside(callID(c), root) })
		}
		errs = append(errs, inner.Handle(ctx, &passed))
	}
	return errors.Join(errs...)
}

// ranOutside reports whether a recent call began outside the worktree, as the one that enters it does.
func (r *Recorder) ranOutside(id, worktree string) bool {
	const recent = 100
	steps, _ := r.Session.Tail(recent, nil)
	return slices.ContainsFunc(steps, func(s timeline.Step) bool { return s.CallID == id && s.Worktree != worktree })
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
