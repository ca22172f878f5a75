package testrun

import (
	"cmp"
	"slices"
	"strings"

	"timemachine/internal/session/timeline"
)

// Statuses that a shell and timeout give.
const (
	timedOut    = 124
	cannotStart = 126
	notFound    = 127
	signalled   = 128
)

// judge gives the verdict. printed counts the lines of output, with the blank ones.
func judge(run Run, started []invocation, r *report, lines []string, printed int) string {
	last, exit := started[len(started)-1], *cmp.Or(run.Exit, new(-1))
	killed := exit == timedOut || exit > signalled
	succeeded := exit == 0 && !slices.ContainsFunc(started, func(in invocation) bool { return in.Hidden })
	gap := slices.IndexFunc(lines, isCutMark)
	cut, empty := gap >= 0, r.empty && !r.good
	if empty && cut && exit > 0 {
		// "0 passed" may have lost its "2 failed", unless the whole summary follows the gap.
		empty = !r.openEnded && readReports(run, started, lines[gap+1:], nil).empty
	}
	switch {
	case r.bad || r.failed > 0 || len(r.failing) > 0:
		return timeline.Fail
	case run.Interrupted:
		return timeline.NoVerdict
	case empty && !killed:
		return timeline.NoVerdict
	case r.good && exit > 0 && !last.Followed && (last.runner != nil || killed || cut):
		return timeline.Fail // it died after the part that passed
	case r.good && (succeeded || outputProvesPass(started, r, exit, printed)):
		return timeline.Pass
	case r.good:
		return timeline.NoVerdict
	case !r.seen && (exit == cannotStart || exit == notFound || slices.ContainsFunc(lines, neverStarted)):
		return timeline.NoVerdict
	case !r.seen && exit > 0 && !killed && started[0].stoppedEarly():
		return timeline.NoVerdict
	case succeeded:
		return timeline.Pass
	case exit > 0 && (!last.Followed || !last.Hidden || killed), slices.ContainsFunc(lines, wrapperFailed):
		return timeline.Fail
	}
	return timeline.NoVerdict
}

// maxRuns bounds the runs of one line whose output is followed.
const maxRuns = 64

// outputProvesPass reports whether output that shows only passes can stand in for
// the exit status: each run must have reported, and either have said that nothing
// failed, or have been unable to fail unseen.
func outputProvesPass(started []invocation, r *report, exit, printed int) bool {
	runs, looped := 0, false
	for i, in := range started {
		if !in.Fallback || i == 0 {
			runs++
		} else if before := started[i-1]; !in.covers(before, nil, nil) || !before.covers(in, nil, nil) {
			return false // nothing tells which of the two ran
		}
		looped = looped || in.Pipe != nil && in.Pipe.Looped
	}
	if r.summaries < runs || len(started) > maxRuns {
		return false
	}
	shown := func(alarms []string) bool {
		for i, in := range started {
			later := slices.DeleteFunc(slices.Clone(started[i+1:]), func(other invocation) bool { return other.Fallback })
			if (in.Hidden || exit != 0) && !(passage{alarms, printed, later, in.midway || r.midway}).shows(in) {
				return false
			}
		}
		return true
	}
	if r.asides != nil && !shown(r.asides) {
		return false
	}
	if r.allClears >= runs && !looped && !started[0].clips() {
		return true
	}
	if r.alarms == nil {
		return shown([]string{"1 failed"})
	}
	return shown(r.alarms)
}

// missesCoverage recognises the line with which a coverage threshold fails a run whose tests all passed.
func missesCoverage(line string) bool {
	return hasPrefix(line, "Jest: ", "ERROR: Coverage for ", "ℹ Error: ", "# Error: ") && strings.Contains(line, "threshold") && containsAny(line, "not met", "not meet") ||
		hasPrefix(line, "FAIL Required test coverage of ", "Coverage failure: total of ", "SimpleCov failed with exit ")
}

func neverStarted(line string) bool {
	return containsAny(line, "Missing script:", "No rule to make target", "No module named pytest", "no such command:", "go.mod file not found") ||
		strings.Contains(line, "cd: ") && strings.HasSuffix(line, "No such file or directory")
}

func wrapperFailed(line string) bool {
	return strings.HasPrefix(line, "make") && strings.Contains(line, ": *** [") ||
		hasPrefix(strings.TrimSpace(line), "npm error Lifecycle script", "npm ERR! Test failed", "ELIFECYCLE", "error Command failed with exit code")
}
