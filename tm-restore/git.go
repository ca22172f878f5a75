package main

import (
	"fmt"
	"slices"

	"timemachine/internal/git/gitrepo"
	"timemachine/internal/session/timeline"
	"timemachine/internal/ui/logview"
	"timemachine/internal/undo/revert"
)

type gitJSON struct {
	// Kept lists the files whose changes only follow HEAD, and stay.
	Kept    []timeline.Path `json:"kept,omitempty"`
	Clashes []timeline.Path `json:"clashes,omitempty"`
	// Resolved lists those of Kept whose edits stay too, as part of a merge.
	Resolved []timeline.Path `json:"resolved,omitempty"`
	Moves    []gitrepo.Move  `json:"moves"`
	// Command moves HEAD back. There is none once HEAD has moved again.
	Command string `json:"command,omitempty"`
}

// backgroundLines names what may be the agent's work, and stays because it may as well be the user's.
func (r *report) backgroundLines(o *revert.Outcome) []string {
	if len(o.Background) == 0 {
		return nil
	}
	var steps []string
	for _, n := range o.Background {
		steps = append(steps, fmt.Sprint("step ", n))
	}
	return []string{fmt.Sprintf("What changed between calls stays, though a background command may have done it: %s. See: %s",
		inline(steps), r.suggest("revert", fmt.Sprint(o.Background[0])))}
}

// revertLines says what a revert leaves to git, and which turns an undo passed over.
func (r *report) revertLines(headNow string) (lines []string) {
	o := r.outcome
	if o == nil {
		return nil
	}
	if len(o.PassedOver) > 0 {
		var turns []string
		for _, turn := range slices.Backward(o.PassedOver) {
			turns = append(turns, fmt.Sprint("turn ", turn))
		}
		lines = append(lines, "Passed over, with no change left in the project's files: "+inline(turns)+".")
	}
	if o.Hook > 0 {
		lines = append(lines, fmt.Sprintf("Step %d goes with it: your hook then changed the same lines.", o.Hook))
	}
	lines = append(lines, r.backgroundLines(o)...)
	if len(o.Gits) > 0 {
		lines = append(lines, "Git's own changes stay: "+inline(o.Gits))
	}
	if len(o.Resolved) > 0 {
		lines = append(lines, "So do the edits made while git waited at a conflict: "+inline(o.Resolved))
	}
	if len(o.Clashes) > 0 {
		lines = append(lines, "Uncommitted work comes back as it was, without git's changes, since the two conflict: "+inline(o.Clashes))
	}
	return append(lines, logview.HeadLines(o.Moves, headNow)...)
}

func (r *report) gitJSON(headNow string) *gitJSON {
	if r.outcome == nil || len(r.outcome.Moves) == 0 {
		return nil
	}
	o := r.outcome
	return &gitJSON{pathsJSON(o.Gits), pathsJSON(o.Clashes), pathsJSON(o.Resolved), o.Moves, gitrepo.Back(o.Moves, headNow)}
}
