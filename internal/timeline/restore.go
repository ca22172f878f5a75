package timeline

// Restore is what a step of kind restore did. The step's Before is its safety snapshot.
type Restore struct {
	// Verb is the command that made the step.
	Verb string `json:"verb"`
	// To is the state that it went to, as ID:N or ID:N^.
	To string `json:"to,omitempty"`
}
