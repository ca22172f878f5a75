//go:build host

package hosttest

import "testing"

func TestARivalSkillTakesOnlyItsOwnName(t *testing.T) {
	t.Parallel()
	h := New(t, nil)
	h.Write(h.Home+"/.claude/skills/tm/SKILL.md", "---\nname: tm\ndescription: Manage tmux\n---\nList the panes.\n")
	h.Must("tm", "run", "--", "touch", "a")

	screen := h.Open(140)
	screen.Await("/tm belongs to another skill or command. For Time Machine's, type /time-machine:tm")
	screen.Await("tm · nothing recorded")
	screen.Submit("/chronos help")
	screen.Await("/time-machine:tm chronos")
	screen.Submit("/time-machine:tm restore 0")
	screen.Await("/time-machine:tm restore 0 -")
	screen.Submit("/tm-pane")
	screen.Await("Waiting for the first step.")
	screen.Submit("/tm version")
	screen.Await(Done)
	if !h.Model.Heard("List the panes.") || h.Model.Heard("belongs to another") {
		t.Error("the model should hear the rival skill, and not the notice")
	}
}
