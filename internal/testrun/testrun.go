// Package testrun recognises a test run from its shell line, and reads its
// result from its output.
//
// The line decides whether tests ran, so that printing an old log is no run.
// The output decides the verdict, since a pipe hides the exit status.
//
// The recorder imports this package, so it compiles no patterns and builds no tables at start.
package testrun

import (
	"cmp"
	"slices"
	"strings"

	"timemachine/internal/timeline"
)

// Run is a shell line and what came of it.
type Run struct {
	// Cwd is where the line began: absolute, or relative to Root, the project's folder.
	Command, Cwd, Root string
	// Output is both streams. If OutputFile can be read, it stands in for Output.
	Output, OutputFile string
	// Exit is the whole line's status, if known.
	Exit *int
	// Background says that the line is still running.
	Background, Interrupted bool
}

// Read returns what a test run reported, masked and bounded, or nil if the line ran no tests.
func Read(run Run) *timeline.Test {
	started := invocations(run.Command, join(run.Root, run.Cwd), 0)
	if len(started) == 0 {
		return nil
	}
	sure := slices.ContainsFunc(started, func(in invocation) bool { return !in.unsure })
	var output string
	if !run.Background {
		output = wholeOutput(run)
	}
	lines := splitLines(output)
	total := readReports(run.Root, started, lines)
	if !sure && !total.seen {
		return nil
	}
	verdict := timeline.NoVerdict
	if !run.Background {
		verdict = judge(run, started, total, lines, strings.Count(output, "\n")+1)
	}
	if verdict == timeline.Fail && len(total.message) == 0 && len(total.failing) == 0 {
		total.explainFrom(lines)
	}
	return total.test(verdict)
}

// readReports reads the output as each runner that may have written it.
func readReports(root string, started []invocation, lines []string) *report {
	total := &report{root: root, dir: started[0].dir}
	wrapper := slices.IndexFunc(started, func(in invocation) bool { return in.runner == nil })
	var replaced []string
	for _, r := range runners() {
		own := slices.IndexFunc(started, func(in invocation) bool { return in.runner == r })
		if own < 0 && wrapper < 0 || slices.Contains(replaced, r.name) {
			continue
		}
		in := started[max(wrapper, 0)]
		if own >= 0 {
			in = started[own]
		}
		part := &report{runner: r.name, root: root, dir: in.dir, targets: in.targets}
		r.read(part, lines)
		if part.seen {
			total.alarms = append(total.alarms, r.alarms...)
			replaced = append(replaced, r.embeds)
		}
		if part.seen || own >= 0 {
			total.add(part)
		}
	}
	if total.runner == "" {
		total.runner = echoedRunner(lines)
	}
	return total
}

// echoedRunner names the runner from the command that npm or make printed before running it.
func echoedRunner(lines []string) string {
	const lead = 12
	for _, line := range lines[:min(len(lines), lead)] {
		for _, in := range invocations(strings.TrimLeft(line, ">$+ "), "", 0) {
			if in.runner != nil {
				return in.runner.name
			}
		}
	}
	return ""
}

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
	// The host trims a blank line from either end.
	shortened := r.openEnded && last.headLimit() > 0 && printed+2 >= last.headLimit()
	gap := slices.IndexFunc(lines, isCutMark)
	cut, empty := gap >= 0, r.empty && !r.good
	if empty && cut && exit > 0 {
		// "0 passed" may have lost its "2 failed", unless the whole summary follows the gap.
		empty = !r.openEnded && readReports(run.Root, started, lines[gap+1:]).empty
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
	case r.good && (shortened || (last.Hidden || exit != 0) && last.hides(r.alarms)):
		return timeline.NoVerdict
	case r.good:
		return timeline.Pass
	case !r.seen && (exit == cannotStart || exit == notFound || slices.ContainsFunc(lines, neverStarted)):
		return timeline.NoVerdict
	case !r.seen && exit > 0 && !killed && started[0].stoppedEarly():
		return timeline.NoVerdict
	case exit == 0 && !last.Hidden:
		return timeline.Pass
	case exit > 0 && (!last.Followed || !last.Hidden || killed), slices.ContainsFunc(lines, wrapperFailed):
		return timeline.Fail
	}
	return timeline.NoVerdict
}

func neverStarted(line string) bool {
	return containsAny(line, "Missing script:", "No rule to make target", "No module named pytest", "no such command:", "go.mod file not found") ||
		strings.Contains(line, "cd: ") && strings.HasSuffix(line, "No such file or directory")
}

func wrapperFailed(line string) bool {
	return strings.HasPrefix(line, "make") && strings.Contains(line, ": *** [") ||
		hasPrefix(strings.TrimSpace(line), "npm error Lifecycle script", "npm ERR! Test failed", "ELIFECYCLE", "error Command failed with exit code")
}
