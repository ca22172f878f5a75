package timeline

import "timemachine/internal/git/object"

// Restore is what a step of kind restore did. The step's Before is its safety snapshot.
type Restore struct {
	// Verb is the command that made the step.
	Verb string `json:"verb"`
	// To is the state that it went to, as ID:N or ID:N^.
	To string `json:"to,omitempty"`
	// Reverts lists the steps that it took out, as ID:N.
	Reverts []string `json:"reverts,omitempty"`
	// Partial says that it was limited to some paths, or kept the files created since.
	Partial bool `json:"partial,omitempty"`
	// Excluded lists the paths that it was told to leave alone.
	Excluded []Path `json:"excluded,omitempty"`
	// Goal is the snapshot that the files came from.
	Goal object.ID `json:"goal,omitzero"`
	// Safety is the step's Before with any ignored files that were displaced.
	Safety object.ID `json:"safety,omitzero"`
	// Journal names the list of what was touched. A restore that was cut off has none.
	Journal string `json:"journal,omitempty"`
}

// JournalFile names the list of what one of the session's restores touched.
func (s *Session) JournalFile(id string) string { return s.path("restore-" + id + ".json") }
