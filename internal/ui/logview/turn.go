package logview

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"
	"time"

	"timemachine/internal/engine/patch"
	"timemachine/internal/engine/snapshot"
	"timemachine/internal/engine/store"
	"timemachine/internal/git/object"
	"timemachine/internal/session/standing"
	"timemachine/internal/session/timeline"
)

// Turn is a prompt with the agent's work on it, and what tm log --turns --json prints.
type Turn struct {
	Session string    `json:"session"`
	N       int       `json:"turn"`
	Time    time.Time `json:"time"`
	// Prompt is masked, and "" if its text cannot be had.
	Prompt string `json:"prompt"`
	// Files is the net change. If snapshots are gone it is what the steps list, and the lines are not counted.
	Files   []timeline.File `json:"files"`
	Added   *int            `json:"added"`
	Removed *int            `json:"removed"`
	// Standing is "" for a turn whose steps changed no file.
	Standing timeline.Standing `json:"standing,omitempty"`

	Steps []timeline.Step `json:"-"`
	// Changes can have a file twice, where someone else changed it between two of the turn's steps.
	Changes []snapshot.Change `json:"-"`
	// Unmeasured says why the lines were not counted.
	Unmeasured error `json:"-"`
}

// ReadTurns returns the last limit turns of the sessions that began in the filter's time and have a
// step that passes the rest of it, oldest first; 0 is no limit. Cut says that the limit left some out.
func ReadTurns(st *store.Store, sessions []*timeline.Session, filter Filter, limit int) (turns []*Turn, cut bool, err error) {
	active := map[*timeline.Session]time.Time{}
	for _, session := range sessions {
		state, err := session.State()
		if err != nil {
			return nil, false, err
		}
		active[session] = slices.MaxFunc([]time.Time{state.Active, state.LastStep}, time.Time.Compare)
	}
	latestFirst := slices.SortedStableFunc(slices.Values(sessions), func(a, b *timeline.Session) int { return active[b].Compare(active[a]) })
	for _, session := range latestFirst {
		if active[session].Before(filter.Since) || cut && active[session].Before(turns[0].Time) {
			break
		}
		more, err := sessionTurns(st, session, filter)
		if err != nil {
			return nil, false, err
		}
		turns = append(more, turns...)
		slices.SortStableFunc(turns, func(a, b *Turn) int { return a.Time.Compare(b.Time) })
		if limit > 0 && len(turns) > limit {
			turns, cut = turns[len(turns)-limit:], true
		}
	}
	return turns, cut, describe(st, turns)
}

// ReadTurn returns turn n of a session, or nil.
func ReadTurn(st *store.Store, session *timeline.Session, n int) (*Turn, error) {
	turns, err := sessionTurns(st, session, Filter{})
	i := slices.IndexFunc(turns, func(t *Turn) bool { return t.N == n })
	if i < 0 {
		return nil, err
	}
	if err := describe(st, turns[i:i+1]); err != nil {
		return nil, err
	}
	return turns[i], nil
}

// sessionTurns returns, by number, the turns that the filter selects, with only their steps and time.
func sessionTurns(st *store.Store, session *timeline.Session, filter Filter) ([]*Turn, error) {
	steps, stepsErr := session.Steps()
	records, err := session.Turns(1)
	if err := errors.Join(stepsErr, err); err != nil {
		return nil, err
	}
	turns := map[int]*Turn{}
	for n, record := range records {
		turns[n] = &Turn{Session: session.ID, N: n, Time: record.Time}
	}
	for i := range steps {
		if n := steps[i].OwnTurn(); n > 0 {
			turns[n] = cmp.Or(turns[n], &Turn{Session: session.ID, N: n, Time: steps[i].Time}) // a power cut can take its record
			turns[n].Steps = append(turns[n].Steps, steps[i])
		}
	}
	maps.DeleteFunc(turns, func(_ int, t *Turn) bool { return !filter.during(t.Time) })
	if filter.Since, filter.Until = (time.Time{}), (time.Time{}); !filter.IsZero() {
		if steps, err = filter.Apply(st, steps); err != nil {
			return nil, err
		}
		chosen := map[int]bool{}
		for i := range steps {
			chosen[steps[i].OwnTurn()] = true
		}
		maps.DeleteFunc(turns, func(n int, _ *Turn) bool { return !chosen[n] })
	}
	return slices.SortedFunc(maps.Values(turns), func(a, b *Turn) int { return a.N - b.N }), nil
}

// describe adds what is costly: the prompts, the standings and the net changes.
func describe(st *store.Store, turns []*Turn) error {
	numbers := map[string][]int{}
	var steps []timeline.Step
	for _, t := range turns {
		numbers[t.Session], steps = append(numbers[t.Session], t.N), append(steps, t.Steps...)
	}
	if err := standing.Fill(st, steps); err != nil {
		return err
	}
	prompts := map[string]map[int]timeline.Turn{}
	for id := range numbers {
		prompts[id] = readPrompts(timeline.At(st, id), numbers[id])
	}
	for _, t := range turns {
		t.Steps, steps = steps[:len(t.Steps)], steps[len(t.Steps):]
		for i := range t.Steps {
			t.Standing = t.Standing.With(t.Steps[i].Standing)
		}
		t.Prompt, t.Files = prompts[t.Session][t.N].Prompt.Text, []timeline.File{}
		if t.Unmeasured = t.measure(st.DB); t.Unmeasured == nil {
			continue
		}
		for i := range t.Steps {
			t.Files = append(t.Files, t.Steps[i].Files...)
		}
		slices.SortStableFunc(t.Files, func(a, b timeline.File) int { return strings.Compare(a.Name(), b.Name()) })
		t.Files = slices.CompactFunc(t.Files, func(a, b timeline.File) bool { return a.Name() == b.Name() })
	}
	return nil
}

func (t *Turn) measure(db *object.DB) error {
	changes, err := NetChanges(db, t.Steps)
	if err != nil {
		return err
	}
	stats, err := patch.Stats(db, changes)
	if err != nil {
		return err
	}
	t.Changes, t.Added, t.Removed = changes, new(0), new(0)
	listed := map[string]bool{}
	for _, s := range stats {
		*t.Added, *t.Removed = *t.Added+s.Added, *t.Removed+s.Removed
		if !listed[s.Path] {
			listed[s.Path], t.Files = true, append(t.Files, timeline.NewFile(s.Path, s.Letter(), s.From))
		}
	}
	return nil
}
