package claude

import (
	"slices"

	"timemachine/internal/agent/adapter"
	"timemachine/internal/session/timeline"
)

// upTo returns the rows that a fork keeps. Every call among them has its result.
func (c *conversation) upTo(cut adapter.Cut) ([]*row, error) {
	// Parallel calls may have ended in another order than that of their results.
	end := 0
	for _, step := range cut.Kept {
		if i, ok := c.results[step.CallID]; ok {
			end = max(end, i+1)
		}
	}
	if call := cut.Call(); call != nil && byModel(call) && !c.holds(call.CallID) {
		return nil, adapter.ErrCallMissing
	}
	later := map[string]bool{}
	for _, step := range cut.Later {
		later[step.CallID] = true
	}
	switch call := cut.Call(); {
	case !cut.Exact:
		end = c.talkEnds(end, cut, later)
	case !c.holds(call.CallID):
		cut.Time = call.Time
		end = c.talkEnds(end, cut, later)
	}
	if c.lacksRows(end, cut.Kept) {
		return nil, adapter.ErrNotUnderstood
	}
	rows := withoutCalls(c.rows[:end], func(id string) bool { return later[id] || !c.holds(id) || c.results[id] >= end })
	if !slices.ContainsFunc(rows, (*row).said) {
		return nil, adapter.ErrNothingSaid
	}
	return rows, nil
}

// byModel reports whether a transcript has the step's call. It has none of a mod's, nor one for a skill that the user typed.
func byModel(step *timeline.Step) bool {
	return step.CallID != "" && step.Tool != skillTool && !(toolCall{ID: step.CallID}).byMod()
}

func (c *conversation) holds(call string) bool {
	_, made := c.calls[call]
	_, answered := c.results[call]
	return made && answered
}

// talkEnds returns the first row, from start on, that is past a cut which is not at a call.
func (c *conversation) talkEnds(start int, cut adapter.Cut, later map[string]bool) int {
	end, limit := len(c.rows), cut.Time
	if cut.Until != nil {
		if i := c.promptOf(cut.Until, start); i >= 0 {
			end = i
		} else if limit.IsZero() || cut.Until.Time.Before(limit) {
			limit = cut.Until.Time
		}
	}
	for i := start; i < end; i++ {
		r := c.rows[i]
		// Before the session's first call there may be others, which it inherited.
		past := slices.ContainsFunc(r.blocks, func(b rowBlock) bool { return b.call() != "" && (start > 0 || later[b.call()]) })
		if past || !limit.IsZero() && r.Time.After(limit) {
			// What the model said first in that message leads up to the call.
			for i > start && r.Message.ID != "" && c.rows[i-1].Message.ID == r.Message.ID {
				i--
			}
			return i
		}
	}
	return end
}

// promptOf returns the row of a turn's prompt, or -1. People repeat themselves, so the nearest in time counts.
func (c *conversation) promptOf(turn *timeline.Turn, start int) int {
	found := -1
	for i := start; i < len(c.rows); i++ {
		r := c.rows[i]
		if (found < 0 || r.Time.Sub(turn.Time).Abs() < c.rows[found].Time.Sub(turn.Time).Abs()) && r.isPromptOf(turn) {
			found = i
		}
	}
	return found
}

// lacksRows reports whether part of the conversation is lost. Each sign alone may be harmless: a line
// that a crash tore before the host went on, a row whose parent was never saved, a call that was not.
func (c *conversation) lacksRows(end int, kept []*timeline.Step) bool {
	damaged, orphan := c.damagedAt >= 0 && c.damagedAt < end, false
	ids := map[string]bool{}
	for _, r := range c.rows[:end] {
		orphan = orphan || r.Parent != nil && !ids[*r.Parent]
		ids[r.ID] = true
	}
	missing := slices.ContainsFunc(kept, func(step *timeline.Step) bool { return byModel(step) && !c.holds(step.CallID) })
	return damaged && (orphan || missing) || orphan && missing
}

// withoutCalls takes out calls with their results, and what a message says after the last call that it keeps.
func withoutCalls(rows []*row, unwanted func(call string) bool) (kept []*row) {
	shortened, lastCall := map[string]bool{}, map[string]int{}
	for i, r := range rows {
		for _, b := range r.blocks {
			switch {
			case b.Type != "tool_use" || r.Message.ID == "":
			case unwanted(b.ID):
				shortened[r.Message.ID] = true
			default:
				lastCall[r.Message.ID] = i + 1
			}
		}
	}
	heir := map[string]*string{} // the parent that the children of a dropped row get
	for i, r := range rows {
		if r.Parent != nil {
			if parent, dropped := heir[*r.Parent]; dropped {
				r.Parent = parent
			}
		}
		had := len(r.blocks)
		r.blocks = slices.DeleteFunc(r.blocks, func(b rowBlock) bool { return b.call() != "" && unwanted(b.call()) })
		if had > 0 && len(r.blocks) == 0 || shortened[r.Message.ID] && i >= lastCall[r.Message.ID] {
			heir[r.ID] = r.Parent
		} else {
			kept = append(kept, r)
		}
	}
	return kept
}
