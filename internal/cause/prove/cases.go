package prove

import (
	"bytes"
	"context"
	"errors"
	"path"
	"slices"
	"strings"

	"timemachine/internal/base/fail"
	"timemachine/internal/cause/outline"
	"timemachine/internal/cause/why"
	"timemachine/internal/engine/snapshot"
	"timemachine/internal/git/object"
	"timemachine/internal/session/history"
	"timemachine/internal/session/timeline"
	"timemachine/internal/undo/revert"
)

// OfRun is the case of a failing test run.
func OfRun(h *history.History, a *why.Answer) (*Case, error) {
	c, err := newCase(h, a.Failing, a.Bad)
	if err != nil {
		return nil, err
	}
	c.Since = a.Since.N
	for _, s := range a.Suspects {
		c.Suspects = append(c.Suspects, s.Path)
	}
	changes, _, err := snapshot.Compare(a.Good, a.Bad)
	if err != nil {
		return nil, err
	}
	for _, change := range changes {
		if (outline.IsTest(change.Path) || path.Ext(change.Path) == ".rs") && !change.New.IsZero() {
			if err := c.carryIfFailing(change, a.Failing.Test); err != nil {
				return nil, err
			}
		}
	}
	return c, nil
}

// carryIfFailing carries a changed test file back if it holds a failing test.
func (c *Case) carryIfFailing(change snapshot.Change, test *timeline.Test) error {
	var texts [2][]byte
	for i, f := range []snapshot.File{change.Old, change.New} {
		read, err := readTexts(c.DB, f)
		if err != nil {
			return err
		}
		texts[i] = bytes.Join(read, nil)
	}
	if !outline.IsTest(change.Path) {
		// Rust keeps tests beside the code, which is carried only for a test that is new.
		if slices.ContainsFunc(test.Failing, func(name string) bool {
			declared := []byte("fn " + titleOf(name) + "()")
			return bytes.Contains(texts[1], declared) && !bytes.Contains(texts[0], declared)
		}) {
			c.Carry, c.NewTest = append(c.Carry, change.Path), true
		}
		return nil
	}
	holds := slices.Contains(test.Files, change.Path)
	c.NewTest = c.NewTest || holds && change.Old.IsZero()
	for _, name := range test.Failing {
		if title := []byte(titleOf(name)); len(title) > 0 && bytes.Contains(texts[1], title) {
			holds, c.NewTest = true, c.NewTest || !bytes.Contains(texts[0], title)
		}
	}
	if holds {
		c.Carry = append(c.Carry, change.Path)
	}
	return nil
}

// titleOf returns the part of a test's name that its source spells out.
func titleOf(name string) string {
	for _, separator := range []string{"::", " > ", " › "} {
		if i := strings.LastIndex(name, separator); i >= 0 {
			name = name[i+len(separator):]
		}
	}
	if i := strings.IndexAny(name, "/["); i > 0 {
		name = name[:i]
	}
	return name
}

// OfCommand is the case of a command that fails, in the folder cwd, on a state
// that it should not have failed on when the session began.
func OfCommand(h *history.History, bad *history.State, command, cwd string) (*Case, error) {
	last := bad.Step
	if last == nil {
		steps, err := h.Steps(h.Session)
		if err != nil {
			return nil, err
		} else if len(steps) == 0 {
			return nil, fail.New("session %s has no steps", h.Session.ID).Hint("list the others with: %s", fail.TM("sessions"))
		}
		last = &steps[len(steps)-1]
	}
	c, err := newCase(h, last, bad.Snapshot)
	if err != nil {
		return nil, err
	}
	if bad.Before && len(c.Steps) > 1 {
		c.Steps = c.Steps[:len(c.Steps)-1]
	}
	c.Since = c.Steps[0].N
	states, err := c.firstChain(nil)
	if err != nil {
		return nil, err
	}
	changes, _, err := snapshot.Compare(states[0].files, c.Bad)
	// A script that was written to show the symptom is in no earlier state.
	words := strings.FieldsFunc(command, func(r rune) bool { return strings.ContainsRune(" \t\n;&|()<>'\"", r) })
	for _, change := range changes {
		script := change.New.Mode == object.Executable || path.Ext(change.Path) == ".sh" || outline.LanguageOf(change.Path).IsCode()
		if script && change.Old.IsZero() && slices.ContainsFunc(words, func(word string) bool { return path.Join(cwd, word) == change.Path }) {
			c.Carry = append(c.Carry, change.Path)
		}
	}
	return c, err
}

func newCase(h *history.History, last *timeline.Step, bad *snapshot.Snapshot) (*Case, error) {
	session := timeline.At(h.Store, last.Session)
	steps, err := h.Steps(session)
	c := &Case{DB: h.Store.DB, Steps: history.Lineage(steps, last.N), Bad: bad}
	c.Revert = func(ctx context.Context, step *timeline.Step) (*snapshot.Snapshot, error) {
		o, err := revert.Request{Store: h.Store, Session: session}.Point(ctx, history.Point{Session: session, Step: step}, bad)
		if _, conflict := errors.AsType[*revert.ConflictError](err); conflict {
			return nil, errConflict
		} else if err != nil || o.RemovedBy != nil { // that revert may have come after the bad state
			return nil, err
		}
		return o.Replay.Base, nil
	}
	return c, err
}
