package agents

import (
	"cmp"
	"fmt"
	"slices"

	"timemachine/internal/agent/adapter"
	"timemachine/internal/session/history"
	"timemachine/internal/session/timeline"
)

// Fork copies the conversation up to a point of the project in from, to go on in the folder to. That is an
// absolute path without symlinks, or from itself for a fork in place. Fork cannot fail: where there is
// no copy to be had, the notes say that the conversation starts fresh, and why.
func Fork(at history.Point, from, to string) adapter.Forked {
	if at.Step == nil {
		return fresh(adapter.Forked{}, "no step was named")
	}
	state, err := at.Session.State()
	if err != nil {
		return fresh(adapter.Forked{}, err.Error())
	}
	cut, err := cutAt(at)
	if err != nil {
		return fresh(adapter.Forked{}, err.Error())
	}
	own, _ := Find(cmp.Or(state.Host, Claude))
	forker, ok := own.(adapter.Forker)
	switch {
	case state.Host == "" && state.Transcript == "":
		return fresh(adapter.Forked{}, "this session has no agent's transcript")
	case !ok:
		return fresh(adapter.Forked{}, "a conversation in "+Title(state.Host)+" cannot be copied")
	}
	cut.Session, cut.Transcript = at.Session.ID, state.Transcript
	cut.From, cut.To, cut.Paths, cut.Note = from, to, adapter.NewMover(from, to), modelNote(at, from, to)
	forked, err := forker.Fork(cut)
	if err != nil {
		start := adapter.Forked{Resume: []string{own.Profile().Name}}
		if starter, ok := own.(adapter.Starter); ok {
			start = starter.Start(cut)
		}
		return fresh(start, err.Error())
	}
	forked.Notes = append(nearest(at, cut), forked.Notes...)
	return forked
}

func fresh(start adapter.Forked, why string) adapter.Forked {
	start.Notes = slices.Insert(start.Notes, 0, "The conversation starts fresh: "+why+".")
	return start
}

// cutAt goes by the steps' numbers, and not by their branches: going back takes nothing out of a conversation.
func cutAt(at history.Point) (cut adapter.Cut, err error) {
	steps, err := at.Session.Steps()
	if err != nil {
		return cut, err
	}
	for i := range steps {
		step := &steps[i]
		switch {
		case !isOwnCall(step):
		case at.Before && at.Turn > 0 && step.Turn >= at.Turn, step.N > at.Step.N, at.Before && step.N == at.Step.N:
			cut.Later = append(cut.Later, step)
		default:
			cut.Kept = append(cut.Kept, step)
		}
	}
	if cut.Exact = at.Turn == 0 && !at.Before && isOwnCall(at.Step); cut.Exact {
		return cut, nil
	}
	if at.Turn == 0 && !isOwnCall(at.Step) {
		cut.Time = at.Step.Time
	}
	turns, err := at.Session.Turns(0)
	if until, ok := turns[firstTurnLeftOut(at, cut)]; ok {
		cut.Until = &until
	}
	return cut, err
}

func firstTurnLeftOut(at history.Point, cut adapter.Cut) int {
	if at.Turn > 0 && at.Before {
		return at.Turn
	}
	// A baseline, or the user's own edit, is only found once the next turn has begun.
	turn, call := at.Step.Turn, cut.Call()
	if found := at.Step.Kind == timeline.Baseline || at.Step.Kind == timeline.External; found && (call == nil || call.Turn < turn) {
		return max(turn, 1)
	}
	return turn + 1
}

// isOwnCall reports whether the step is a call in the main conversation.
func isOwnCall(step *timeline.Step) bool {
	return step.ByAgent() && step.Agent == "" && step.Tool != timeline.HookTool
}

// nearest says where the conversation ends, if that cannot be at the step.
func nearest(at history.Point, cut adapter.Cut) []string {
	where := "before the agent's first call"
	if call := cut.Call(); call != nil {
		where = fmt.Sprintf("after step %d", call.N)
	}
	switch {
	case at.Turn > 0 || isOwnCall(at.Step):
		return nil
	case at.Step.Agent != "":
		return []string{fmt.Sprintf("Step %d ran in a subagent, which cannot be continued. The main conversation ends at the nearest point, %s, without the subagent's report.", at.Step.N, where)}
	}
	return []string{fmt.Sprintf("Step %d is not a call of the agent's. The conversation ends at the nearest point, %s.", at.Step.N, where)}
}

func modelNote(at history.Point, from, to string) string {
	note := "Time Machine: the user forked this conversation here, and the project's files were put back to this point."
	if from != to {
		note = fmt.Sprintf("Time Machine: the user forked this conversation here. You now work in %s, a copy of the project as it was at this point. "+
			"Paths above were rewritten to match. Do not change the original, %s. Your shell is back in the top folder, and no background task came along.", to, from)
	}
	if at.Step.Agent != "" {
		note += " The files also hold the unfinished work of a subagent, which is no longer running."
	} else if !isOwnCall(at.Step) {
		note += " Files may have changed since your last call, so read them again before you rely on them."
	}
	return note
}
