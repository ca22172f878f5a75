// Package report turns a session into one self-contained HTML page.
//
// Build gathers what the page shows, and Report.Page puts that beside the
// script and styles of the page folder. Every string of a Report is masked, cut
// and escaped for display: for exact bytes there are tm log --json and tm diff.
package report

import (
	"time"

	"timemachine/internal/session/timeline"
)

// Report is the page's data, and what tm report --json prints. page/model.js has the same types.
type Report struct {
	Project string `json:"project"`
	Session string `json:"session"`
	// ShortID names the session in the commands that the page offers.
	ShortID string `json:"short_id"`
	// Host names the agent, if it is not Claude Code.
	Host    string    `json:"host,omitempty"`
	Written time.Time `json:"written"`
	Live    bool      `json:"live"`
	// Unreadable counts the lines of the timeline that could not be read.
	Unreadable int `json:"unreadable,omitempty"`
	// Cut counts the steps of which the page leaves something out to stay small.
	Cut      int       `json:"steps_cut"`
	Sections []Section `json:"sections"`
	// Steps are by number.
	Steps []Step `json:"steps"`
	// Prompts says that they were asked for. Otherwise no section has one.
	Prompts  bool      `json:"prompts"`
	LastTest *LastTest `json:"last_test,omitempty"`
	Net      Net       `json:"net"`
	// Turns has those that changed files, by number.
	Turns []Net `json:"turns,omitempty"`
}

// LastTest is the session's last run that came to a verdict.
type LastTest struct {
	Step    int      `json:"step"`
	Verdict string   `json:"verdict"`
	Caveats []string `json:"caveats,omitempty"`
}

// Net is what the session, or one turn, changed in all: from before step First to after step Last.
type Net struct {
	Turn       int               `json:"turn,omitempty"`
	First      int               `json:"first"`
	Last       int               `json:"last"`
	Standing   timeline.Standing `json:"standing,omitempty"`
	Files      []File            `json:"files,omitempty"`
	FilesTotal int               `json:"files_total,omitempty"`
	// Note says why the change is not known.
	Note string `json:"note,omitempty"`
}

// Restore is where a step went back to.
type Restore struct {
	// To is a step of this session; with Before, the files as it found them.
	To     *int `json:"to,omitempty"`
	Before bool `json:"before,omitempty"`
	// Reverts are the latest of this session's steps that it took out.
	Reverts []int `json:"reverts,omitempty"`
	// Limit says in words that it was not about the whole project.
	Limit string `json:"limit,omitempty"`
}

// Section is a part of the timeline with one turn and one branch.
type Section struct {
	Turn   int    `json:"turn,omitempty"`
	Prompt string `json:"prompt,omitempty"`
	Branch string `json:"branch"`
	// From is the step at which the branch forks, if it does so here.
	From *int  `json:"from,omitempty"`
	Rows []Row `json:"rows"`
}

// Row is a line of the timeline, in the words of tm log.
type Row struct {
	// N is nil for a call that is still open, and for a subagent whose call is not known.
	N       *int     `json:"n,omitempty"`
	Depth   int      `json:"depth,omitempty"`
	Label   string   `json:"label"`
	Subject string   `json:"subject,omitempty"`
	Marks   []string `json:"marks,omitempty"`
}

// Step is all that the page shows of one step.
type Step struct {
	N          int             `json:"n"`
	Parent     *int            `json:"parent,omitempty"`
	Branch     string          `json:"branch"`
	Turn       int             `json:"turn,omitempty"`
	Agent      string          `json:"agent,omitempty"`
	Time       time.Time       `json:"time"`
	Kind       timeline.Kind   `json:"kind"`
	Status     timeline.Status `json:"status"`
	Exit       *int            `json:"exit,omitempty"`
	DurationMS int64           `json:"duration_ms,omitempty"`
	Cwd        string          `json:"cwd,omitempty"`

	Input  []Field `json:"input,omitempty"`
	Result string  `json:"result,omitempty"`
	// TextCut says that the timeline holds more of the input or the result.
	TextCut bool `json:"text_cut,omitempty"`
	// Lossy and ResultLossy say that they were masked or cut when they were recorded.
	Lossy       bool `json:"lossy,omitempty"`
	ResultLossy bool `json:"result_lossy,omitempty"`

	Files      []File `json:"files,omitempty"`
	FilesTotal int    `json:"files_total,omitempty"`
	// MoreFiles goes on where Files ends. The page draws one only when the filter names it.
	MoreFiles    []File            `json:"more_files,omitempty"`
	Standing     timeline.Standing `json:"standing,omitempty"`
	Restore      *Restore          `json:"restore,omitempty"`
	Skipped      []Skip            `json:"skipped,omitempty"`
	SkippedTotal int               `json:"skipped_total,omitempty"`
	Notes        []string          `json:"snapshot_notes,omitempty"`

	Test *Test `json:"test,omitempty"`
	// Why is set for a failing run, unless Unranked says why not.
	Why      *Why   `json:"why,omitempty"`
	Unranked string `json:"unranked,omitempty"`
}

// Field is one part of a call's input. An input that is no object has one, with no name.
type Field struct {
	Name string `json:"name"`
	Text string `json:"text"`
}

// File is one change of a step.
type File struct {
	Path   string `json:"path"`
	Change string `json:"change"`
	From   string `json:"from,omitempty"`
	Diff
}

// Diff is the difference between two versions of a file.
type Diff struct {
	// Hunks are those of a unified diff.
	Hunks string `json:"hunks,omitempty"`
	// Added and Removed count the whole change, also if Hunks is cut.
	Added   int `json:"added,omitempty"`
	Removed int `json:"removed,omitempty"`
	// Cut says that tm show --patch has more.
	Cut bool `json:"cut,omitempty"`
	// Note says what hunks cannot, or why there are none.
	Note string `json:"note,omitempty"`
}

// Skip is a path that a step's snapshot does not hold.
type Skip struct {
	Path   string `json:"path"`
	Reason string `json:"reason"`
}

// Test is what a test run reported. A count that its output does not reveal is nil.
type Test struct {
	Runner  string   `json:"runner,omitempty"`
	Verdict string   `json:"verdict"`
	Passed  *int     `json:"passed,omitempty"`
	Failed  *int     `json:"failed,omitempty"`
	Skipped *int     `json:"skipped,omitempty"`
	Failing []string `json:"failing,omitempty"`
	// Message is the beginning of the failure text.
	Message string `json:"message,omitempty"`
}

// Why is the ranking of tm why, whose names it shares.
type Why struct {
	Since     int       `json:"since"`
	Passed    bool      `json:"since_passed"`
	Displaced bool      `json:"displaced,omitempty"`
	Changed   int       `json:"changed"`
	Suspects  []Suspect `json:"suspects"`
	FixedBy   []int     `json:"fixed_by,omitempty"`
	FixedRun  int       `json:"fixed_run,omitempty"`
	FixKnown  bool      `json:"fix_known,omitempty"`
}

// Suspect is a file that may have caused a failure.
type Suspect struct {
	Path string `json:"path"`
	Line int    `json:"line,omitempty"`
	// Steps are the latest of the StepsTotal that changed it.
	Steps      []int    `json:"steps"`
	StepsTotal int      `json:"steps_total"`
	Evidence   []string `json:"evidence"`
	Hunk       string   `json:"hunk,omitempty"`
}
