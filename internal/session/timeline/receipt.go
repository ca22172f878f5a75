package timeline

// Receipt says that a recorder has noted an event in the state, and what that left to do.
// If the recorder dies before it answers, the next attempt does only the rest.
type Receipt struct {
	ID       string `json:"id"`
	Resident string `json:"resident,omitempty"`
	Time     int64  `json:"time"` // in Unix seconds

	// Begun, Arriving and Ended are ids of calls.
	Begun       string   `json:"begun,omitempty"`
	Arriving    string   `json:"arriving,omitempty"`
	Ended       []string `json:"ended,omitempty"`
	Worktrees   []string `json:"worktrees,omitempty"`
	Removed     []string `json:"removed,omitempty"`
	Unbounded   bool     `json:"unbounded,omitempty"`
	SnapshotDue bool     `json:"snapshot_due,omitempty"`
	Thorough    bool     `json:"thorough,omitempty"`
	HasNotice   bool     `json:"has_notice,omitempty"`
	// Note is for the model, and already counts as heard.
	Note string `json:"note,omitempty"`
}
