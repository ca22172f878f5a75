package report

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"timemachine/internal/agent/agents"
	"timemachine/internal/base/words"
	"timemachine/internal/cause/why"
	"timemachine/internal/session/history"
	"timemachine/internal/session/mask"
	"timemachine/internal/session/timeline"
	"timemachine/internal/ui/logview"
)

// builder holds a session's steps, and at the same indexes what the page shows of them.
type builder struct {
	history *history.History
	limits  limits
	steps   []timeline.Step
	shown   []Step
	files   *mask.Reader
}

// Build gathers what the page shows of the history's session. A snapshot that
// cannot be read is no error: the step says so. Prompts stay out unless asked
// for, also those that recordModelOutput stored: to keep one is not to share it.
func Build(ctx context.Context, h *history.History, prompts bool) (*Report, error) {
	return build(ctx, h, prompts, pageLimits())
}

func build(ctx context.Context, h *history.History, prompts bool, l limits) (*Report, error) {
	window, err := logview.Read(h.Store, h.Session, logview.Filter{}, 0)
	if err != nil {
		return nil, err
	}
	unreadable, err := h.Session.Unreadable()
	if err != nil {
		return nil, err
	}
	var turns map[int]timeline.Turn
	if prompts {
		if turns, err = agents.Turns(h.Session, 0); err != nil {
			return nil, err
		}
	}
	h.Remember(h.Session, window.Steps)
	b := &builder{history: h, limits: l, steps: window.Steps, shown: make([]Step, len(window.Steps)), files: mask.NewReader(h.Store.DB)}

	// The files come first, since they tell which of the other text is secret.
	b.rankFailures(ctx)
	order := b.byInterest()
	b.addFiles(order)
	net, turnNets := b.nets()
	b.addTexts(order)

	r := &Report{
		Project: words.Escape(filepath.Base(h.Store.Root)), Session: h.Session.ID, ShortID: timeline.ShortID(h.Session.ID),
		Written: time.Now().UTC().Truncate(time.Second), Live: window.State.Live(), Unreadable: unreadable, Host: b.line(window.State.Host),
		Sections: b.sections(window, turns), Steps: b.shown, Prompts: prompts, Net: net, Turns: turnNets,
	}
	for _, net := range append([]Net{net}, turnNets...) {
		b.finishList(net.Files)
	}
	for i := range b.shown {
		b.addFacts(&b.shown[i], &b.steps[i])
		b.finishFiles(&b.shown[i])
		if b.shown[i].isCut() {
			r.Cut++
		}
	}
	r.LastTest, err = b.lastTest()
	return r, err
}

// byInterest orders the steps' indexes for the budgets: failures and their
// first suspects before the rest, and late before early.
func (b *builder) byInterest() []int {
	wanted := map[int]bool{}
	for i := range b.steps {
		if why.Failed(&b.steps[i]) || b.steps[i].Status == timeline.Error {
			wanted[b.steps[i].N] = true
		}
		if ranking := b.shown[i].Why; ranking != nil && len(ranking.Suspects) > 0 {
			for _, n := range ranking.Suspects[0].Steps {
				wanted[n] = true
			}
		}
	}
	return b.latestFirst(func(*timeline.Step) bool { return true }, func(s *timeline.Step) bool { return wanted[s.N] })
}

// latestFirst returns the indexes of the steps to keep, with the urgent ones ahead.
func (b *builder) latestFirst(keep, urgent func(*timeline.Step) bool) []int {
	var ahead, behind []int
	for i := len(b.steps) - 1; i >= 0; i-- {
		switch step := &b.steps[i]; {
		case !keep(step):
		case urgent(step):
			ahead = append(ahead, i)
		default:
			behind = append(behind, i)
		}
	}
	return append(ahead, behind...)
}

func (b *builder) sections(window *logview.Window, turns map[int]timeline.Turn) []Section {
	sections := []Section{}
	for _, s := range window.Sections() {
		section := Section{Turn: s.Turn.N, Prompt: b.line(turns[s.Turn.N].Prompt.Text), Branch: b.line(s.Branch), From: s.From}
		for _, r := range s.Rows {
			row := Row{Depth: r.Depth, Label: r.Label, Subject: b.masked(r.Subject), Marks: r.Marks}
			if r.Step != nil {
				row.N = &r.Step.N
			}
			section.Rows = append(section.Rows, row)
		}
		sections = append(sections, section)
	}
	return sections
}

func (b *builder) addFacts(s *Step, step *timeline.Step) {
	s.N, s.Parent, s.Turn, s.Time, s.Exit, s.DurationMS = step.N, step.Parent, step.OwnTurn(), step.Time, step.Exit, step.DurationMS
	s.Kind, s.Status, s.Standing, s.Restore = step.Kind, step.Status, step.Standing, b.restore(step)
	s.Branch, s.Agent, s.Cwd = b.line(step.Branch), words.Escape(timeline.ShortID(step.Agent)), b.line(step.Cwd)
	s.Lossy, s.ResultLossy = step.Lossy, step.ResultLen > len(step.Result)
	s.FilesTotal, s.SkippedTotal = step.FilesTotal, cmp.Or(step.SkippedTotal, len(step.Skipped))
	for _, note := range logview.SnapshotNotes(step) {
		s.Notes = append(s.Notes, b.masked(note))
	}
}

// restore is nil for a step that did not go back.
func (b *builder) restore(step *timeline.Step) *Restore {
	did := step.Restore
	if did == nil {
		return nil
	}
	own := func(ref string) (int, bool) {
		number, here := strings.CutPrefix(ref, step.Session+":")
		n, err := strconv.Atoi(number)
		return n, here && err == nil
	}
	r := &Restore{}
	to, before := strings.CutSuffix(did.To, "^")
	if n, ok := own(to); ok {
		r.To, r.Before = &n, before
	}
	for _, ref := range did.Reverts {
		if n, ok := own(ref); ok {
			r.Reverts = append(r.Reverts, n)
		}
	}
	r.Reverts = latest(r.Reverts)
	switch {
	case did.Partial && step.FilesTotal == 1 && len(step.Files) == 1:
		r.Limit = "only " + b.line(step.Files[0].Name())
	case did.Partial:
		r.Limit = "only " + words.Count(step.FilesTotal, "file")
	case len(did.Excluded) == 1:
		r.Limit = "except " + b.line(did.Excluded[0].Name())
	case len(did.Excluded) > 1:
		r.Limit = "except " + words.Count(len(did.Excluded), "path")
	}
	return r
}

// finishFiles makes names and hunks fit to show. It comes last, to hide the secrets that a later file or call gave away.
func (b *builder) finishFiles(s *Step) {
	b.finishList(s.Files)
	b.finishList(s.MoreFiles)
	if s.Unranked = b.line(s.Unranked); s.Why == nil {
		return
	}
	for i := range s.Why.Suspects {
		suspect := &s.Why.Suspects[i]
		suspect.Path, suspect.Hunk = b.line(suspect.Path), words.EscapeText(b.files.Scrub(suspect.Hunk))
		for j, words := range suspect.Evidence {
			suspect.Evidence[j] = b.line(words)
		}
	}
}

func (b *builder) finishList(files []File) {
	for i := range files {
		f := &files[i]
		f.Path, f.From, f.Note, f.Hunks = b.line(f.Path), b.line(f.From), b.line(f.Note), b.files.Scrub(f.Hunks)
	}
}

func (b *builder) masked(text string) string { return b.files.Scrub(mask.Line(text)) }

func (b *builder) line(recorded string) string { return words.Escape(b.masked(recorded)) }

func (s *Step) isCut() bool {
	return s.TextCut || len(s.Files) < s.FilesTotal || slices.ContainsFunc(s.Files, func(f File) bool { return f.Cut })
}

func head[T any](list []T, n int) []T { return list[:min(len(list), n)] }
