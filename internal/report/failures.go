package report

import (
	"context"
	"strings"
	"time"

	"timemachine/internal/secret"
	"timemachine/internal/suspect"
	"timemachine/internal/term"
	"timemachine/internal/timeline"
	"timemachine/internal/why"
)

// rankFailures finds the suspects of as many failing runs as the limits allow:
// first the last one and those that broke a passing streak, then their repeats.
func (b *builder) rankFailures(ctx context.Context) {
	urgent, failing, last := map[int]bool{}, map[string]bool{}, 0
	for i := range b.steps {
		if step := &b.steps[i]; step.Test != nil {
			failed := why.Failed(step)
			urgent[step.N], failing[step.Target] = !failing[step.Target], failed
			if failed {
				last = step.N
			}
		}
	}
	urgent[last] = true
	began := time.Now()
	for done, i := range b.latestFirst(why.Failed, func(s *timeline.Step) bool { return urgent[s.N] }) {
		if done >= b.limits.rankings || time.Since(began) > b.limits.rankingTime {
			b.shown[i].Unranked = "left out to keep this page quick"
			continue
		}
		var err error
		if b.shown[i].Why, err = b.rank(ctx, &b.steps[i]); err != nil {
			b.shown[i].Unranked = term.Escape(err.Error())
		}
	}
}

func (b *builder) rank(ctx context.Context, run *timeline.Step) (*Why, error) {
	a, err := why.Explain(ctx, b.history, why.Question{Run: run.Ref()})
	if err != nil {
		return nil, err
	}
	w := &Why{Since: a.Since.N, Passed: a.Passed, Displaced: a.Displaced, Changed: a.Changed, Suspects: []Suspect{}, FixedBy: latest(a.FixedBy)}
	if a.Fixed != nil {
		w.FixedRun = a.Fixed.N
	}
	for _, s := range head(a.Suspects, why.MaxSuspects) {
		shown, err := b.suspect(s)
		if err != nil {
			return nil, err
		}
		w.Suspects = append(w.Suspects, shown)
	}
	return w, nil
}

// suspect draws the hunk again from the masked files, since the ranking's own is cut from the raw ones.
func (b *builder) suspect(s suspect.Suspect) (shown Suspect, err error) {
	shown = Suspect{Path: term.Escape(s.Path), Line: s.Line, Steps: latest(s.Steps), StepsTotal: len(s.Steps), Evidence: []string{}}
	files := pair{&version{}, &version{}}
	if s.Hunk != "" {
		if files, err = b.files.pair(s.Change.Change); err != nil {
			return shown, err
		}
		shown.Hunk = files.excerpt(s.Line)
	}
	for _, words := range s.Evidence {
		shown.Evidence = append(shown.Evidence, term.Escape(maskQuotation(words, files)))
	}
	return shown, nil
}

// maskQuotation hides what evidence quotes from the change, if the file's masked lines do.
func maskQuotation(words string, files pair) string {
	open, end := strings.IndexByte(words, '"'), strings.LastIndexByte(words, '"')
	if open < end && (strings.HasPrefix(words, "the change ") || strings.HasSuffix(words[:open], " share ")) &&
		!files.shows(strings.TrimSuffix(words[open+1:end], "…")) {
		words = words[:open+1] + secret.Marker + words[end:]
	}
	return secret.Mask(words)
}

func latest(steps []int) []int { return append([]int{}, steps[max(0, len(steps)-maxBlamed):]...) }
