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
	// Symptom is what was wrong with the run.
	Symptom Symptom `json:"symptom"`
	// Good is the step that was compared with, as ID:N. If that is in another session, Since is this one's baseline.
	Good string `json:"good"`
	// Lacked is the last pass, if it lacked the failing tests, and Flaky a pass on the same files. Both are ID:N.
	Lacked string   `json:"lacked,omitempty"`
	Flaky  string   `json:"flaky,omitempty"`
	Locks  []string `json:"lock_files,omitempty"`
	// Passed says that Since is a run that passed.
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
	Steps []int `json:"steps"`
	// Earlier are the steps of earlier sessions, and HunkSteps those that made the hunk, the chief one first. Both are ID:N.
	Earlier   []string `json:"earlier_steps,omitempty"`
	HunkSteps []string `json:"hunk_steps,omitempty"`
	Evidence  []string `json:"evidence"`
	Line      int      `json:"line,omitempty"`
	Hunk      string   `json:"hunk,omitempty"`
}

// Report keeps the first MaxSuspects suspects.
func (a *Answer) Report() Report {
	r := Report{
		Session: a.Failing.Session, Run: a.Failing.N, Failing: a.Tests, Since: a.SinceHere().N, Passed: a.Passed && a.SinceHere() == a.Since,
		Symptom: a.Symptom, Good: a.Since.Ref(), Lacked: refOf(a.Lacked), Flaky: refOf(a.Flaky), Locks: a.Locks,
		Changed: a.Changed, Suspects: []ReportedSuspect{}, FixedBy: a.FixedBy,
		FixKnown: a.FixKnown, Caveats: a.Caveats, Standing: a.Standing,
	}
	if a.Fixed != nil {
		r.FixedRun = a.Fixed.N
	}
	for _, s := range a.Suspects[:min(len(a.Suspects), MaxSuspects)] {
		var authors []string
		for _, step := range a.Authors[s.Path] {
			authors = append(authors, step.Ref())
		}
		r.Suspects = append(r.Suspects, ReportedSuspect{
			timeline.NewFile(s.Path, s.Letter(), s.From), append([]int{}, s.Steps...), s.Earlier, authors, s.Evidence, s.Line, s.Hunk,
		})
	}
	return r
}

func refOf(step *timeline.Step) string {
	if step == nil {
		return ""
	}
	return step.Ref()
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
