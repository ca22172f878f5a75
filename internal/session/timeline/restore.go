package timeline

import "timemachine/internal/git/object"

// Standing says how much of a step's changes is left, after every way of going back since.
type Standing string

// The standings.
const (
	Kept   Standing = "kept"
	Undone Standing = "undone"
	Partly Standing = "partly"
)

// With returns the standing of two things together, such as a turn's steps. "" counts for nothing.
func (s Standing) With(other Standing) Standing {
	if s == "" || other == "" || s == other {
		return max(s, other)
	}
	return Partly
}

// Gone reports whether some or all of the changes were taken out.
func (s Standing) Gone() bool { return s == Undone || s == Partly }

// VerbTakeBack is the Verb of a step that takes back the restore before it.
const VerbTakeBack = "restore --undo"

// Restore is what a step of kind restore did. The step's Before is its safety snapshot.
type Restore struct {
	// Verb is the command that made the step.
	Verb string `json:"verb"`
	// To is the state that it went to, as ID:N or ID:N^.
	To string `json:"to,omitempty"`
	// Reverts lists the steps that it took out, as ID:N.
	Reverts []string `json:"reverts,omitempty"`
	// Picks lists the steps whose changes it made again, as ID:N.
	Picks []string `json:"picks,omitempty"`
	// Fork is the folder whose work it took in.
	Fork *PickedFork `json:"fork,omitempty"`
	// From lists the states that it took deleted files from, as To names one.
	From []string `json:"from,omitempty"`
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

// PickedFork is a fork as a pick found it.
type PickedFork struct {
	Path
	// Session is the one that the fork began with, and Snapshot its files, which its own store keeps.
	Session  string    `json:"session"`
	Snapshot object.ID `json:"snapshot"`
}

// Merges reports whether the files were worked out from the present ones, and so may never have been there before.
func (r *Restore) Merges() bool { return len(r.Reverts)+len(r.Picks) > 0 || r.Fork != nil }

// JournalFile names the list of what one of the session's restores touched.
func (s *Session) JournalFile(id string) string { return s.path("restore-" + id + ".json") }
