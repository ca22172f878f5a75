package report

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"
	"time"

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
// cannot be read is no error: the step says so.
func Build(ctx context.Context, h *history.History) (*Report, error) {
	return build(ctx, h, pageLimits())
}

func build(ctx context.Context, h *history.History, l limits) (*Report, error) {
	window, err := logview.Read(h.Store, h.Session, logview.Filter{}, 0)
	if err != nil {
		return nil, err
	}
	unreadable, err := h.Session.Unreadable()
	if err != nil {
		return nil, err
	}
	b := &builder{history: h, limits: l, steps: window.Steps, shown: make([]Step, len(window.Steps)), files: mask.NewReader(h.Store.DB)}

	// The files come first, since they tell which of the other text is secret.
	b.rankFailures(ctx)
	order := b.byInterest()
	b.addFiles(order)
	b.addTexts(order)

	r := &Report{
		Project: words.Escape(filepath.Base(h.Store.Root)), Session: h.Session.ID, ShortID: timeline.ShortID(h.Session.ID),
		Written: time.Now().UTC().Truncate(time.Second), Live: window.State.Live(), Unreadable: unreadable,
		Sections: b.sections(window), Steps: b.shown,
	}
	for i := range b.shown {
		b.addFacts(&b.shown[i], &b.steps[i])
		b.finishFiles(&b.shown[i])
		if b.shown[i].isCut() {
			r.Cut++
		}
	}
	return r, nil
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

func (b *builder) sections(window *logview.Window) []Section {
	sections := []Section{}
	for _, s := range window.Sections() {
		section := Section{Turn: s.Turn.N, Prompt: b.line(s.Turn.Prompt.Text), Branch: b.line(s.Branch), From: s.From}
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
	s.Kind, s.Status = step.Kind, step.Status
	s.Branch, s.Agent, s.Cwd = b.line(step.Branch), words.Escape(timeline.ShortID(step.Agent)), b.line(step.Cwd)
	s.Lossy, s.ResultLossy = step.Lossy, step.ResultLen > len(step.Result)
	s.FilesTotal, s.SkippedTotal = step.FilesTotal, cmp.Or(step.SkippedTotal, len(step.Skipped))
	for _, note := range logview.SnapshotNotes(step) {
		s.Notes = append(s.Notes, b.masked(note))
	}
}

// finishFiles makes names and hunks fit to show. It comes last, to hide the secrets that a later file or call gave away.
func (b *builder) finishFiles(s *Step) {
	for i := range s.Files {
		f := &s.Files[i]
		f.Path, f.From, f.Note, f.Hunks = b.line(f.Path), b.line(f.From), b.line(f.Note), b.files.Scrub(f.Hunks)
	}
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

func (b *builder) masked(text string) string { return b.files.Scrub(mask.Line(text)) }

func (b *builder) line(recorded string) string { return words.Escape(b.masked(recorded)) }

func (s *Step) isCut() bool {
	return s.TextCut || len(s.Files) < s.FilesTotal || slices.ContainsFunc(s.Files, func(f File) bool { return f.Cut })
}

func head[T any](list []T, n int) []T { return list[:min(len(list), n)] }
