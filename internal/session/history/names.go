package history

import (
	"strconv"
	"strings"
	"time"

	"timemachine/internal/base/fail"
	"timemachine/internal/base/when"
	"timemachine/internal/session/timeline"
)

// TimePrefix begins the name of a state by its time.
const TimePrefix = "@"

func isTime(name string) bool {
	_, err := when.Parse(strings.TrimSuffix(name, "^"), time.Now())
	return err == nil && strings.HasPrefix(name, TimePrefix)
}

// findTime finds the last state that any session recorded at or before a time.
func (h *History) findTime(name string) (Point, error) {
	text, before := strings.CutSuffix(name, "^")
	t, err := when.ParseEnd(text, time.Now())
	if err != nil {
		if p, branchErr := h.findBranch(Point{Name: text, Session: h.Session, Before: before}, text); branchErr == nil {
			return p, nil
		}
		return Point{}, err
	}
	sessions, err := timeline.Begun(h.Store)
	if err != nil {
		return Point{}, err
	}
	step, err := timeline.StateAt(sessions, t)
	if err != nil {
		return Point{}, err
	}
	if step == nil {
		return Point{}, fail.New("no state of the files was recorded at or before %s", t.Local().Format(time.DateTime)).Hint("see when the sessions ran with: %s", fail.TM("sessions"))
	}
	return h.pin(text, Brief(h.Store, step.Ref()), step, before), nil
}

// findBranch finds the last step of the branch that p is named for, in p's session.
func (h *History) findBranch(p Point, branch string) (Point, error) {
	var tip *timeline.Step
	err := p.Session.Backward(func(step *timeline.Step) bool {
		if strings.EqualFold(step.Branch, branch) {
			tip = step
		}
		return tip == nil
	})
	if err != nil {
		return p, err
	}
	if tip == nil {
		return p, fail.Usage("%q is not a step", p.Name).
			Hint("use a number such as 3, 3^ for the files before it, t2 for a turn, ID:3 for another session, @12:00 for a time, a branch of the session, or now")
	}
	name := strconv.Itoa(tip.N)
	if id, _, named := strings.Cut(p.Name, ":"); named {
		name = id + ":" + name
	}
	return h.pin(strings.TrimSuffix(p.Name, "^"), name, tip, p.Before), nil
}

// pin names a point by its step, since what was typed may soon mean another, and says which that is.
func (h *History) pin(typed, name string, step *timeline.Step, before bool) Point {
	if h.Tell != nil {
		h.Tell("%s is step %s, recorded %s", typed, name, step.Time.Local().Format(time.DateTime))
	}
	if before {
		name += "^"
	}
	return Point{Name: name, Session: timeline.At(h.Store, step.Session), Step: step, Before: before}
}

// Range is the steps or turns of one session from First to Last, both included.
type Range struct{ First, Last Point }

// IsRange reports whether name has the form A..B.
func IsRange(name string) bool { return strings.Contains(name, "..") && !strings.Contains(name, "../") }

// FindRange reads A..B. B is in A's session unless it names its own.
func (h *History) FindRange(name string) (r Range, err error) {
	// With no session of its own, the project has only that of the first end for the second to be in.
	if id, _, named := strings.Cut(name, ":"); named && h.Vacant != nil {
		if other, err := Open(h.Store, id); err == nil {
			other.Tell, h = h.Tell, other
		}
	}
	a, b, _ := strings.Cut(name, "..")
	bad := func(why string) error {
		return fail.Usage("%q is not a range: %s", name, why).Hint("name the first and the last step or turn, as in 3..7 or t2..t4")
	}
	if a == "" || b == "" {
		return r, bad("it needs both ends")
	}
	if r.First, err = h.Find(a); err != nil {
		return r, err
	}
	within := *h
	if r.First.Session != nil {
		within.Session = r.First.Session
	}
	switch r.Last, err = within.Find(b); {
	case err != nil:
		return r, err
	case r.First.Step == nil, r.Last.Step == nil, r.First.Before, r.Last.Before:
		return r, bad("one end is a state of the files")
	case r.First.Session.ID != r.Last.Session.ID:
		return r, bad("its ends are in different sessions")
	}
	steps, err := h.Steps(r.First.Session)
	if err == nil && len(r.Steps(steps)) == 0 {
		err = bad("it ends before it begins")
	}
	return r, err
}

// Name is the range as it is typed.
func (r Range) Name() string { return r.First.Name + ".." + r.Last.Name }

// Steps picks the range out of its session's steps. Turns are only the agent's calls in them.
func (r Range) Steps(steps []timeline.Step) (picked []*timeline.Step) {
	begun := false
	for i := range steps {
		step := &steps[i]
		var within bool
		if turn := step.OwnTurn(); r.First.Turn > 0 && r.Last.Turn > 0 {
			within = r.First.Turn <= turn && turn <= r.Last.Turn
		} else {
			begun = begun || step.N == r.First.Step.N || turn > 0 && turn == r.First.Turn
			within = begun && step.N <= r.Last.Step.N
		}
		if within {
			picked = append(picked, step)
		}
	}
	return picked
}
