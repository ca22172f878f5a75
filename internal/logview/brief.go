package logview

import "timemachine/internal/timeline"

// Brief gives a step's label and subject as the tree words them, escaped and with no colour.
func Brief(step *timeline.Step) (what, about string) { return label(step).text, subject(step).text }
