package complete

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"timemachine/internal/base/words"
	"timemachine/internal/engine/store"
	"timemachine/internal/session/history"
	"timemachine/internal/session/timeline"
	"timemachine/internal/undo/chronos"
	"timemachine/internal/undo/lost"
)

// maxLatest is how many steps or turns are offered at once. Typing digits reaches the rest.
const maxLatest = 40

// maxGone is the same for deleted paths.
const maxGone = 500

// recorded offers names from the store. The first kind is one of session,
// branch, tool, side, checkpoint, gone and step; after step may come before (N^),
// turn (tN), now, and failing (only runs whose tests failed).
//
// What cannot be read is not offered: the prompt is no place for an error.
func (c *completer) recorded(kinds []string) {
	st, session := c.open()
	switch kinds[0] {
	case "session":
		c.sessions(st, "", false)
	case "branch":
		c.names(session, (*timeline.Session).BranchNames)
	case "tool":
		c.keep(c.typed()[:strings.LastIndex(c.typed(), ",")+1])
		c.names(session, (*timeline.Session).ToolNames)
	case "side":
		c.side(st, session)
	case "checkpoint":
		c.checkpoints(st, session)
	case "gone":
		c.gone(st, session)
	case "step":
		c.step(st, session, kinds)
	}
}

// gone offers the deleted paths, or if none fits, those on disk.
func (c *completer) gone(st *store.Store, session *timeline.Session) {
	here, _ := st.Rel(store.Resolve("."))
	typed, dotted := strings.CutPrefix(c.typed(), "./")
	if session != nil {
		_ = lost.Listed(st, func(path string, at time.Time) bool {
			name, err := filepath.Rel("/"+here, "/"+path)
			if err == nil && strings.HasPrefix(name, "../") == strings.HasPrefix(typed, "..") {
				if dotted {
					name = "./" + name
				}
				c.offer(candidate{text: name, note: "gone since " + words.Ago(at)})
			}
			return len(c.candidates) < maxGone
		})
	}
	if len(c.candidates) == 0 {
		c.value("PATH")
	}
}

// keep takes a beginning of what is typed as settled.
func (c *completer) keep(lead string) { c.kept += lead }

func (c *completer) names(session *timeline.Session, list func(*timeline.Session) ([]string, error)) {
	if session == nil {
		return
	}
	names, _ := list(session)
	for _, name := range names {
		// Tools and branches are found in any letter case.
		if n := len(c.typed()); n <= len(name) && strings.EqualFold(name[:n], c.typed()) {
			c.offer(candidate{text: c.typed() + name[n:]})
		}
	}
}

func (c *completer) sessions(st *store.Store, suffix string, partial bool) {
	sessions, _ := timeline.Sessions(st)
	for _, session := range sessions {
		if !strings.HasPrefix(session.ID, c.typed()) {
			continue
		}
		if state, err := session.State(); err == nil {
			c.offer(candidate{session.ID + suffix, words.Count(state.Steps, "step") + ", " + words.Ago(state.LastStep), partial})
		}
	}
}

// side offers BRANCH, session:ID and session:ID/BRANCH.
func (c *completer) side(st *store.Store, session *timeline.Session) {
	const lead = "session:"
	rest, other := strings.CutPrefix(c.typed(), lead)
	id, _, hasBranch := strings.Cut(rest, "/")
	switch {
	case !other && session != nil:
		c.names(session, (*timeline.Session).BranchNames)
		c.offer(candidate{lead, "another session", true})
	case other && hasBranch:
		c.keep(lead + id + "/")
		session, _ = history.FindSession(st, id)
		c.names(session, (*timeline.Session).BranchNames)
	case other:
		c.keep(lead)
		c.sessions(st, "", false)
	}
}

// checkpoints offers what may follow an action of tm chronos.
func (c *completer) checkpoints(st *store.Store, session *timeline.Session) {
	switch action := c.args[0]; {
	case session == nil:
		return
	case action == "rollback" && len(c.args) == 1:
		c.offer(candidate{text: "latest", note: "the newest checkpoint"})
	case action == "diff" && len(c.args) == 2:
		c.offer(candidate{text: "WORKTREE", note: "the files on disk"})
	case action != "diff" || len(c.args) > 2:
		return
	}
	if listing, err := chronos.List(&history.History{Store: st, Session: session}, 0); err == nil {
		for _, checkpoint := range listing.Checkpoints {
			c.offer(candidate{text: checkpoint.ID, note: checkpoint.Description})
		}
	}
}

func (c *completer) step(st *store.Store, session *timeline.Session, kinds []string) {
	id, _, other := strings.Cut(c.typed(), ":")
	if other {
		c.keep(id + ":")
		session, _ = history.FindSession(st, id)
	}
	if session == nil {
		return
	}
	if slices.Contains(kinds, "now") && !other {
		c.offer(candidate{text: history.Now, note: "the files on disk"})
	}
	before := slices.Contains(kinds, "before")
	c.numbers(session, before, slices.Contains(kinds, "failing"))
	if slices.Contains(kinds, "turn") {
		c.turns(session, before)
	}
	if len(c.candidates) == 0 && c.typed() != "" && before {
		c.names(session, (*timeline.Session).BranchNames)
	}
	// An id may begin with a digit too, but then a step is far likelier.
	if len(c.candidates) == 0 && c.typed() != "" && !other {
		c.sessions(st, ":", true)
	}
}

// numbers offers the latest steps whose number begins with what is typed.
func (c *completer) numbers(session *timeline.Session, before, failing bool) {
	digits := strings.TrimSuffix(c.typed(), "^")
	if strings.Trim(digits, "0123456789") != "" {
		return
	}
	fits := func(step *timeline.Step) bool {
		return !failing || step.Test != nil && step.Test.Verdict == timeline.Fail
	}
	// The step that is typed out, or else the baseline, always comes last, so
	// that a shell does not take the digits shared by the latest for certain.
	exact, _ := strconv.Atoi(digits)
	var last *timeline.Step
	count := 0
	_ = session.BackwardNumbered(digits, func(step *timeline.Step) bool {
		if step.N == exact {
			last = step
		} else if fits(step) {
			c.offer(candidate{text: strconv.Itoa(step.N), note: describe(step)})
			count++
		}
		return count < maxLatest
	})
	if count == maxLatest {
		last, _ = session.Step(exact)
	}
	if last != nil && fits(last) {
		c.offer(candidate{text: strconv.Itoa(exact), note: describe(last)})
		if before && exact > 0 {
			c.offer(candidate{text: strconv.Itoa(exact) + "^", note: "before " + describe(last)})
		}
	}
}

func describe(step *timeline.Step) string {
	text := cmp.Or(step.Tool, string(step.Kind))
	if step.Test != nil && step.Test.Verdict != timeline.NoVerdict {
		text += " (tests " + step.Test.Verdict + ")"
	} else if step.Status != timeline.OK {
		text += " (" + string(step.Status) + ")"
	}
	return strings.TrimSpace(text + " " + step.Target)
}

// turns offers the latest turn, and earlier ones once "t" is typed.
func (c *completer) turns(session *timeline.Session, before bool) {
	state, err := session.State()
	if err != nil {
		return
	}
	typed, room := strings.TrimSuffix(c.typed(), "^"), maxLatest
	if typed == "" {
		room = 1
	}
	for n := state.Turn; n > 0; n-- {
		name := fmt.Sprintf("t%d", n)
		if name == typed || room > 0 && strings.HasPrefix(name, typed) || n == 1 && typed == "t" {
			c.offer(candidate{text: name, note: fmt.Sprintf("turn %d", n)})
			room--
		}
		if name == typed && before {
			c.offer(candidate{text: name + "^", note: fmt.Sprintf("before turn %d", n)})
		}
	}
}
