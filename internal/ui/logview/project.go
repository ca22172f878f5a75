package logview

import (
	"errors"
	"slices"

	"timemachine/internal/engine/store"
	"timemachine/internal/session/standing"
	"timemachine/internal/session/timeline"
)

// searchBatch is how many steps a filter gets at once, so that a search of their files can run side by side.
const searchBatch = 256

// Project is the steps of several sessions as one history.
type Project struct {
	// Runs are the stretches of steps that one session took with none of another between them, oldest first.
	Runs []*Window
	// Cut says that the limit left out earlier steps.
	Cut bool

	// whole has all the chosen steps of each session.
	whole map[string]*Window
}

// Latest returns the last limit steps of the sessions that pass the filter, latest first; 0 is no limit.
// The filter names no branch, since those belong to one session.
func Latest(st *store.Store, sessions []*timeline.Session, filter Filter, limit int) (found []timeline.Step, err error) {
	var batch []timeline.Step
	sift := func() bool {
		var kept []timeline.Step
		kept, err = filter.Apply(st, batch)
		found, batch = append(found, kept...), batch[:0]
		return err == nil && (limit == 0 || len(found) < limit)
	}
	readErr := timeline.Backward(sessions, func(step *timeline.Step) bool {
		if step.Time.Before(filter.Since) {
			return false
		}
		batch = append(batch, *step)
		return filter.Text != "" && len(batch) < searchBatch || sift()
	})
	if err == nil {
		sift()
	}
	if limit > 0 {
		found = found[:min(limit, len(found))]
	}
	return found, errors.Join(err, readErr)
}

// ReadProject is Read for several sessions.
func ReadProject(st *store.Store, sessions []*timeline.Session, filter Filter, limit int) (*Project, error) {
	p, wanted := &Project{whole: map[string]*Window{}}, 0
	if limit > 0 {
		wanted = limit + 1
	}
	found, err := Latest(st, sessions, filter, wanted)
	if err != nil {
		return nil, err
	}
	if p.Cut = limit > 0 && len(found) > limit; p.Cut {
		found = found[:limit]
	}
	slices.Reverse(found)
	numbers := map[string][]int{}
	for i := range found {
		numbers[found[i].Session] = append(numbers[found[i].Session], found[i].N)
	}
	for id, chosen := range numbers {
		slices.Sort(chosen)
		if p.whole[id], err = readChosen(st, timeline.At(st, id), chosen); err != nil {
			return nil, err
		}
	}
	dealt := map[string]int{}
	for len(found) > 0 {
		id, length := found[0].Session, 1
		for length < len(found) && found[length].Session == id {
			length++
		}
		// The session's steps are dealt out by number, which puts its baseline first.
		if w, from := p.whole[id], dealt[id]; from < len(w.Steps) {
			p.Runs = append(p.Runs, w.part(w.Steps[from:min(from+length, len(w.Steps))]))
		}
		dealt[id], found = dealt[id]+length, found[length:]
	}
	return p, nil
}

// part narrows a window to some of its steps and their neighbours, since drawing goes through all of those.
func (w Window) part(steps []timeline.Step) *Window {
	index := func(n int) int {
		i, _ := slices.BinarySearchFunc(w.around, n, func(s timeline.Step, n int) int { return s.N - n })
		return i
	}
	w.Steps, w.around = steps, w.around[index(steps[0].N-lookBehind):index(steps[len(steps)-1].N+lookBehind)]
	return &w
}

// readChosen makes a window of the steps with these numbers, which are sorted.
func readChosen(st *store.Store, session *timeline.Session, chosen []int) (*Window, error) {
	state, err := session.State()
	if err != nil {
		return nil, err
	}
	w := &Window{Session: session.ID, State: state, root: st.Root}
	if w.around, err = session.Tail(state.Last-chosen[0]+1+lookBehind, nil); err != nil {
		return nil, err
	}
	if err := standing.Fill(st, w.around); err != nil {
		return nil, err
	}
	for i := range w.around {
		if _, ok := slices.BinarySearch(chosen, w.around[i].N); ok {
			w.Steps = append(w.Steps, w.around[i])
		}
	}
	return w, w.readTurns(session)
}

// Tree draws each run under its session's title, with its prompts.
func (p *Project) Tree(st *store.Store, style Style) (lines []string) {
	if p.Cut {
		lines = append(lines, line{text(dim, "⋮ earlier steps"+separator+style.ShowAll)}.render(style.Paint, style.Columns))
	}
	for _, w := range p.whole {
		w.ReadPrompts(st)
	}
	for _, run := range p.Runs {
		if len(lines) > 0 {
			lines = append(lines, "")
		}
		run.captions = p.whole[run.Session].captions
		lines = append(lines, run.Tree(style)...)
	}
	return lines
}
