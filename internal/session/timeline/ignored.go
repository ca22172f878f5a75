package timeline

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
