package why

import (
	"strings"

	"timemachine/internal/base/secret"
	"timemachine/internal/cause/suspect"
	"timemachine/internal/session/mask"
	"timemachine/internal/session/timeline"
)

// Report is an answer as JSON.
type Report struct {
	Session string   `json:"session"`
	Run     int      `json:"run"`
	Failing []string `json:"failing,omitempty"`
	Since   int      `json:"since"`
	// Passed is false when no earlier run passed, so that Since is the baseline.
	Passed   bool              `json:"since_passed"`
	Changed  int               `json:"changed"`
	Suspects []ReportedSuspect `json:"suspects"`
	FixedBy  []int             `json:"fixed_by,omitempty"`
	FixedRun int               `json:"fixed_run,omitempty"`
	// FixKnown says that FixedBy is the fix, and not only what came before the pass.
	FixKnown bool `json:"fix_known,omitempty"`
	// Caveats are those of FixedRun.
	Caveats
	// Standing is by step.
	Standing map[int]timeline.Standing `json:"standing,omitempty"`
}

// ReportedSuspect is one of a Report's suspects.
type ReportedSuspect struct {
	timeline.File
	Steps    []int    `json:"steps"`
	Evidence []string `json:"evidence"`
	Line     int      `json:"line,omitempty"`
	Hunk     string   `json:"hunk,omitempty"`
}

// Report keeps the first MaxSuspects suspects.
func (a *Answer) Report() Report {
	r := Report{
		Session: a.Failing.Session, Run: a.Failing.N, Failing: a.Failing.Test.Failing, Since: a.Since.N, Passed: a.Passed,
		Changed: a.Changed, Suspects: []ReportedSuspect{}, FixedBy: a.FixedBy,
		FixKnown: a.FixKnown, Caveats: a.Caveats, Standing: a.Standing,
	}
	if a.Fixed != nil {
		r.FixedRun = a.Fixed.N
	}
	for _, s := range a.Suspects[:min(len(a.Suspects), MaxSuspects)] {
		r.Suspects = append(r.Suspects, ReportedSuspect{
			timeline.NewFile(s.Path, s.Letter(), s.From), append([]int{}, s.Steps...), s.Evidence, s.Line, s.Hunk,
		})
	}
	return r
}

// Masked returns s with its hunk and evidence masked.
func Masked(r *mask.Reader, s suspect.Suspect) (suspect.Suspect, error) {
	files := mask.Pair{Old: &mask.Version{}, New: &mask.Version{}}
	// Without a hunk the ranking has not read the file, which may be huge.
	if s.Hunk != "" {
		var err error
		if files, err = r.Pair(s.Change.Change); err != nil {
			return suspect.Suspect{}, err
		}
	}
	evidence := make([]string, len(s.Evidence))
	for i, words := range s.Evidence {
		evidence[i] = maskEvidence(files, words)
	}
	s.Hunk, s.Evidence = files.Patch(s.Hunk), evidence
	return s, nil
}

// maskEvidence masks a sentence against a suspect, and hides what it quotes from the change if the file's masked lines do.
func maskEvidence(p mask.Pair, words string) string {
	open, end := strings.IndexByte(words, '"'), strings.LastIndexByte(words, '"')
	if open < end && (strings.HasPrefix(words, "the change ") || strings.HasSuffix(words[:open], " share ")) &&
		!p.Shows(strings.TrimSuffix(words[open+1:end], "…")) {
		words = words[:open+1] + secret.Marker + words[end:]
	}
	return secret.Mask(words)
}
