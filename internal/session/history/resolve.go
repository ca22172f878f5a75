package history

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"

	"timemachine/internal/base/fail"
	"timemachine/internal/engine/capture"
	"timemachine/internal/engine/snapshot"
	"timemachine/internal/engine/store"
	"timemachine/internal/git/object"
	"timemachine/internal/session/timeline"
)

// Now names the files on disk.
const Now = "now"

// SessionPrefix begins the name of a whole session, which only a comparison takes.
const SessionPrefix = "session:"

// Point is a moment in a session, or the present.
type Point struct {
	// Name is the point as typed, for messages. That of a time or a branch is its step.
	Name string
	// Session and Step are nil for now.
	Session *timeline.Session
	Step    *timeline.Step
	// Turn is above zero if a turn was named; Step is then its last step, or its first that can change files.
	Turn int
	// Before means the files as Step found them.
	Before bool
}

// Find reads N, N^, tN, tN^ and BRANCH (each also after "ID:"), @TIME and now.
func (h *History) Find(name string) (Point, error) {
	p := Point{Name: name, Session: h.Session}
	if strings.EqualFold(name, Now) {
		return Point{Name: Now}, nil
	}
	if strings.HasPrefix(name, TimePrefix) {
		return h.findTime(name)
	}
	rest := name
	if id, after, ok := strings.Cut(name, ":"); ok && id != "" {
		var err error
		if p.Session, err = FindSession(h.Store, id); err != nil {
			if errors.Is(err, store.ErrNone) && strings.HasPrefix(name, SessionPrefix) {
				err = fail.Usage("%q is not a step", name).
					Hint("name a step of another session as ID:3, or see: %s", fail.TM("compare", "--help"))
			}
			return p, err
		}
		rest = after
	} else if h.Vacant != nil {
		return p, h.Vacant
	}
	rest, p.Before = strings.CutSuffix(strings.ToLower(rest), "^")
	number, isTurn := strings.CutPrefix(rest, "t")
	n, err := strconv.ParseUint(number, 10, 31)
	if err != nil {
		return h.findBranch(p, rest)
	}
	if isTurn {
		steps, err := h.Steps(p.Session)
		if err != nil {
			return p, err
		}
		p.Turn = int(n)
		return p, p.findTurn(steps)
	}
	switch p.Step, err = h.step(p.Session, int(n)); {
	case p.Step != nil || err != nil:
		return p, err
	case h.Store.Borrowed[p.Session.ID].Root != "":
		return p, fail.New("no step %d of session %s came before the fork", n, p.Session.ID).
			Hint("see the original's steps with: %s", fail.Command{Dir: h.Store.Borrowed[p.Session.ID].Root, Words: []string{"log"}})
	case n == 0:
		return p, fail.New("session %s has no baseline yet", p.Session.ID).Hint("it is taken before the first call that can change files; see: %s", fail.TM("status").In(p.Session.ID))
	}
	return p, fail.New("there is no step %d in session %s", n, p.Session.ID).Hint("list the steps with: %s", fail.TM("log").In(p.Session.ID))
}

// findTurn leaves out what happened between turns: the user's own edits, commands, restores and checkpoints.
func (p *Point) findTurn(steps []timeline.Step) error {
	for i := range steps {
		step := &steps[i]
		if step.OwnTurn() != p.Turn || p.Turn == 0 {
			continue
		}
		// A call that only reads repeats the last snapshot, which lacks what the user has changed since.
		if p.Step == nil || !p.Before || onlyRead(p.Step) && !onlyRead(step) {
			p.Step = step
		}
	}
	if p.Step == nil {
		return fail.New("there is no turn %d with steps in session %s", p.Turn, p.Session.ID).Hint("list the turns with: %s", fail.TM("log").In(p.Session.ID))
	}
	return nil
}

func onlyRead(step *timeline.Step) bool { return step.SnapshotMS == 0 && step.SnapshotError == "" }

// State is a point with its files.
type State struct {
	Point
	*snapshot.Snapshot
	// Head is the project's git HEAD at the time.
	Head string
	// Torn says that a call ran into this snapshot, so what it lacks proves nothing.
	Torn bool
}

// Resolve finds a point and opens its files. For now it takes a snapshot that no step keeps.
func (h *History) Resolve(ctx context.Context, name string) (*State, error) {
	p, err := h.Find(name)
	if err != nil {
		return nil, err
	}
	return h.Files(ctx, p)
}

// Files opens the files at a point.
func (h *History) Files(ctx context.Context, p Point) (*State, error) {
	state := &State{Point: p}
	var id object.ID
	var err error
	if p.Step == nil {
		var taken capture.Result
		taken, err = capture.Now(ctx, h.Store)
		id, state.Head = taken.Snapshot, taken.Head
	} else {
		id, err = h.recorded(state)
	}
	if err != nil {
		return nil, err
	}
	if state.Snapshot, err = snapshot.Load(h.Store.DB, id); err != nil {
		return nil, fail.New("the files of step %s are damaged or gone: %w", p.Name, err).Hint("pick another step")
	}
	return state, nil
}

func (h *History) recorded(state *State) (object.ID, error) {
	step := state.Step
	if state.Before && step.Spawned != "" {
		steps, err := h.Steps(state.Session)
		if err != nil {
			return object.ID{}, err
		}
		// A call that starts a subagent closes after the subagent's own steps.
		if i := slices.IndexFunc(steps, func(s timeline.Step) bool { return s.Agent == step.Spawned && s.N < step.N }); i >= 0 {
			step = &steps[i]
		}
	}
	id := step.Snapshot
	if state.Before && step.Kind != timeline.Baseline {
		id = step.Before
	}
	if id.IsZero() {
		why := "none had been taken yet"
		if step.SnapshotError != "" {
			why = step.SnapshotError
		} else if h.Store.Off != "" {
			why = h.Store.Off
		}
		return id, fail.New("step %s has no snapshot: %s", state.Name, why).Hint("pick another step; for the present state of things see: %s", fail.TM("status").In(state.Session.ID))
	}
	if step.Expired {
		// One of the step's two states may have stayed for the sake of another step.
		if refs, err := h.Store.DB.Refs(state.Session.Ref(id)); err != nil || len(refs) == 0 {
			return id, fail.New("step %s has expired: its files were dropped to keep the store under maxStoreSize", state.Name).Hint("pick a later step, a checkpoint or step 0; to keep more in future, raise maxStoreSize")
		}
	}
	torn, err := h.isTornBaseline(state.Session, id, step.N)
	if err != nil {
		return id, err
	}
	state.Head, state.Torn = step.Head, torn || state.Before && step.Torn
	if state.Before && step.Parent != nil {
		parent, err := h.atOrBefore(state.Session, *step.Parent)
		if err != nil {
			return id, err
		}
		if parent != nil {
			state.Head = parent.Head
		}
	}
	return id, nil
}

// isTornBaseline reports whether id is a baseline that a call ran into, and still in doubt at step n.
func (h *History) isTornBaseline(session *timeline.Session, id object.ID, n int) (bool, error) {
	baseline, err := h.step(session, 0)
	if err != nil || baseline != nil && (!baseline.Torn || baseline.Snapshot != id) {
		return false, err
	}
	steps, err := h.Steps(session)
	if err != nil || len(steps) == 0 || !steps[0].Torn || steps[0].Snapshot != id {
		return false, err
	}
	// A later look at the quiet disk that found the same files vouches for them.
	return !slices.ContainsFunc(steps[1:], func(s timeline.Step) bool {
		return s.N <= n && s.SnapshotMS > 0 && !s.Approximate && s.Kind != timeline.External && s.Before == id
	}), nil
}

// atOrBefore returns step n or, if a power cut took it, the one before; nil if there is none.
func (h *History) atOrBefore(session *timeline.Session, n int) (*timeline.Step, error) {
	if step, err := h.step(session, n); step != nil || err != nil {
		return step, err
	}
	steps, err := h.Steps(session)
	if earlier := Lineage(steps, n); len(earlier) > 0 {
		return &earlier[len(earlier)-1], nil
	}
	return nil, err
}
