package timeline

// The verdicts of a test run.
const (
	Pass = "pass"
	Fail = "fail"
	// NoVerdict is for a run that selected no test, has not ended, or whose result was hidden.
	NoVerdict = "none"
)

// Test is what a test run reported. A count that its output does not reveal is nil.
type Test struct {
	Runner  string   `json:"runner,omitempty"`
	Verdict string   `json:"verdict"`
	Passed  *int     `json:"passed,omitempty"`
	Failed  *int     `json:"failed,omitempty"`
	Skipped *int     `json:"skipped,omitempty"`
	Failing []string `json:"failing,omitempty"`
	// Files are those of the project that the failures name, relative to its root.
	Files []string `json:"files,omitempty"`
	// Locations are the frames and compile errors, in the order printed.
	Locations []Location `json:"locations,omitempty"`
	// Message is the beginning of the failure text.
	Message string `json:"message,omitempty"`
	// Broken says that the code did not build or load, or crashed the run.
	Broken bool `json:"broken,omitempty"`
}

// Location is a line of a file of the project.
type Location struct {
	Path string `json:"path"`
	Line int    `json:"line"`
}
