package logview

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"timemachine/internal/agent/agents"
	"timemachine/internal/base/words"
	"timemachine/internal/engine/store"
	"timemachine/internal/session/history"
	"timemachine/internal/session/timeline"
	"timemachine/internal/ui/term"
	"timemachine/internal/ui/verbs"
)

// Widths of a prompt on one line: in a pipe, and as much as any terminal shows.
const (
	pipedPrompt = 200
	maxLineSize = 4 << 10
)

// Caption says what a turn was about.
type Caption struct {
	// Prompt is masked, and "" if its text cannot be had. Changed then has the files that the turn changed.
	Prompt  string
	Changed []string
}

// Captions reads the captions of some turns of a session. What cannot be read is left out, since no answer depends on it.
func Captions(session *timeline.Session, numbers ...int) map[int]Caption {
	captions := map[int]Caption{}
	if numbers = slices.DeleteFunc(slices.Clone(numbers), func(n int) bool { return n < 1 }); len(numbers) == 0 {
		return captions
	}
	for n, turn := range readPrompts(session, numbers) {
		captions[n] = Caption{Prompt: turn.Prompt.Text}
	}
	untold := slices.DeleteFunc(numbers, func(n int) bool { return captions[n].Prompt != "" })
	changed, _ := session.TurnFiles(untold)
	for n, files := range changed {
		captions[n] = Caption{Changed: files}
	}
	return captions
}

// readPrompts gives none to an agent's shell. What is printed there is stored as
// a step's result, and would go from there into a report.
func readPrompts(session *timeline.Session, numbers []int) map[int]timeline.Turn {
	if !verbs.InSlash() && agents.InShell() {
		return nil
	}
	turns, _ := session.Turns(slices.Min(numbers))
	maps.DeleteFunc(turns, func(n int, _ timeline.Turn) bool { return !slices.Contains(numbers, n) })
	agents.FillPrompts(session, turns)
	return turns
}

// span gives the caption on one line. Files are dim, so that they are not taken for something typed.
func (c Caption) span() span {
	const named = 3
	switch more := len(c.Changed) - named; {
	case c.Prompt != "":
		return text(nil, strings.TrimSpace(oneLine(words.Cut(c.Prompt, maxLineSize))))
	case more > 0:
		return text(dim, "changed "+strings.Join(c.Changed[:named], ", ")+" and more")
	case len(c.Changed) > 0:
		return text(dim, "changed "+strings.Join(c.Changed, ", "))
	}
	return span{}
}

// Line puts the caption after lead, or returns "" if there is nothing to say. The
// files stand in for a lost prompt only on a terminal, where Columns is not 0.
func (c Caption) Line(lead string, style Style) string {
	told := c.span()
	if style.Columns == 0 {
		if told.text = term.Fit(told.text, pipedPrompt); c.Prompt == "" {
			return ""
		}
	}
	if told.text == "" {
		return ""
	}
	return line{text(dim, lead), told}.render(style.Paint, style.Columns)
}

// StepCaptions returns the caption of each step's own turn.
func StepCaptions(st *store.Store, steps []*timeline.Step) func(*timeline.Step) Caption {
	numbers := map[string][]int{}
	for _, step := range steps {
		if !slices.Contains(numbers[step.Session], step.OwnTurn()) {
			numbers[step.Session] = append(numbers[step.Session], step.OwnTurn())
		}
	}
	captions := map[string]map[int]Caption{}
	for id, turns := range numbers {
		captions[id] = Captions(timeline.At(st, id), turns...)
	}
	return func(step *timeline.Step) Caption { return captions[step.Session][step.OwnTurn()] }
}

// Legend gives a line to each turn that these steps are the work of, in their order.
// A turn that is not of the session here is named with its own.
func Legend(st *store.Store, here string, steps []*timeline.Step, indent string, style Style) (lines []string) {
	caption := StepCaptions(st, steps)
	seen, briefs := map[string]bool{}, map[string]string{}
	for _, step := range steps {
		name := fmt.Sprint("turn ", step.OwnTurn())
		if step.OwnTurn() == 0 || seen[name+" "+step.Session] {
			continue
		}
		if seen[name+" "+step.Session] = true; step.Session != here {
			if briefs[step.Session] == "" {
				briefs[step.Session] = history.Brief(st, step.Session)
			}
			name += " of " + briefs[step.Session]
		}
		if l := caption(step).Line(indent+name+separator, style); l != "" {
			lines = append(lines, l)
		}
	}
	return lines
}

// ReadPrompts gives the headings of the tree their captions. Read leaves
// that to its caller, since a prompt must not get into a page unasked.
func (w *Window) ReadPrompts(st *store.Store) {
	var numbers []int
	for i := range w.Steps {
		numbers = append(numbers, w.Steps[i].Turn)
	}
	for i := range w.open {
		numbers = append(numbers, w.open[i].Step.Turn)
	}
	slices.Sort(numbers)
	w.captions = Captions(timeline.At(st, w.Session), slices.Compact(numbers)...)
}
