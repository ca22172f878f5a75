package why

import "timemachine/internal/session/timeline"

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
