package rerun

import (
	"strings"

	"timemachine/internal/session/event"
	"timemachine/internal/session/timeline"
)

// output is what is known of a result.
type output struct {
	// head is all of it, unless it was cut. Then tail is its end, if that survived.
	head, tail string
	cut        bool
	// masked says that the secrets in it are gone.
	masked bool
	// limit says why it is not the whole result.
	limit string
}

// read returns a result in the form in which it compares with a shell's.
func (j *Job) read(o event.Outcome) output {
	if j.Step.Action != timeline.Shell {
		return output{head: o.Text}
	}
	out := j.agent.Output(o)
	if out.Cut {
		return output{head: wholeLines(out.Head), tail: out.Tail, cut: true, limit: "the output was too long to be passed on whole"}
	}
	return output{head: out.Head}
}

// wholeLines drops a last line that a cut may have broken.
func wholeLines(text string) string {
	return text[:strings.LastIndexByte(text, '\n')+1]
}
