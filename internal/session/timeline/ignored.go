package timeline

import (
	"slices"

	"timemachine/internal/engine/keep"
)

// IgnoredChange is an ignored file that a step changed or deleted. A path that
// ends in a slash is a folder, too large to follow, that lost all its files.
type IgnoredChange struct {
	Path
	// Change is "M" or "D".
	Change string `json:"change"`
	// Kept says that the store has a copy from before the step.
	Kept bool `json:"kept"`
}

// Verb is "changed" or "deleted".
func (c IgnoredChange) Verb() string {
	if c.Change == "D" {
		return "deleted"
	}
	return "changed"
}

// HasKept reports whether the step changed the ignored file at path, and there is a copy from before.
func (s *Step) HasKept(path string) bool {
	return slices.ContainsFunc(s.Ignored, func(c IgnoredChange) bool { return c.Kept && c.Name() == path })
}

// KeptFile names the list of the copies that one of the session's steps needs.
func (s *Session) KeptFile(id string) string { return s.path(keep.RecordPrefix + id + ".json") }

// dropKept is for a step that has expired, and its copies with it.
func (s *Step) dropKept() {
	s.IgnoredKept, s.KeptRecord = 0, ""
	for i := range s.Ignored {
		s.Ignored[i].Kept = false
	}
}
