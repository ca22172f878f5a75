// Package testrun recognises a test run from its shell line, and reads its
// result from its output.
//
// The line decides whether tests ran, so that printing an old log is no run.
// The output decides the verdict, since a pipe hides the exit status.
//
// The recorder imports this package, so it compiles no patterns and builds no tables at start.
package testrun

import (
	"slices"
	"strings"
	"time"

	"timemachine/internal/base/shell"
	"timemachine/internal/session/timeline"
)

// Run is a shell line and what came of it.
type Run struct {
	// Cwd is where the line began: absolute, or relative to Root, the project's folder.
	Command, Cwd, Root string
	// Output is both streams. If OutputFile can be read, it stands in for Output.
	Output, OutputFile string
	// Exit is the whole line's status, if known.
	Exit *int
	// Began is when the line started. If it is given, output that the line sent to a file is read from there.
	Began time.Time
	// Background says that the line is still running.
	Background, Interrupted bool
}

// Read returns what a test run reported, masked and bounded, or nil if the line ran no tests.
func Read(run Run) *timeline.Test {
	total, _ := read(run, nil)
	if total == nil {
		return nil
	}
	return total.test()
}

// read returns the judged report and the lines that it came from. told, unless nil, takes each test's failure text.
func read(run Run, told map[string][]byte) (*report, []string) {
	started := invocations(shell.Commands(run.Command), join(run.Root, run.Cwd), 0)
	if len(started) == 0 {
		return nil, nil
	}
	sure := slices.ContainsFunc(started, func(in invocation) bool { return !in.unsure })
	var output string
	if !run.Background {
		output = wholeOutput(run)
	}
	lines := withLogs(run, started, splitLines(output))
	total := readReports(run, started, lines, told)
	if !sure && !total.seen {
		return nil, nil
	}
	total.verdict = timeline.NoVerdict
	if !run.Background {
		total.verdict = judge(run, started, total, lines, strings.Count(output, "\n")+1)
	}
	if total.verdict == timeline.Fail && len(total.message) == 0 && len(total.failing) == 0 {
		total.explainFrom(lines)
	}
	return total, lines
}

// readReports reads the output as each runner that may have written it.
func readReports(run Run, started []invocation, lines []string, told map[string][]byte) *report {
	root := run.Root
	total := &report{root: root, dir: started[0].dir, started: started, told: told, fell: map[string]bool{}}
	wrapper := slices.IndexFunc(started, func(in invocation) bool { return in.runner == nil })
	var replaced string
	for _, r := range runners() {
		own := slices.IndexFunc(started, func(in invocation) bool { return in.runner == r })
		if own < 0 {
			own = slices.IndexFunc(started, func(in invocation) bool { return r.behind != "" && in.tool() == r })
		}
		if own < 0 && wrapper < 0 || among(r.name, replaced) {
			continue
		}
		in := started[max(wrapper, 0)]
		if own >= 0 {
			in = started[own]
		}
		part := &report{runner: r.name, root: root, dir: in.dir, targets: in.targets}
		part.once = r.once && own >= 0 && len(started) == 1 && in.speaksLast() && !repeats(run.Command)
		if told != nil {
			part.told, part.fell = map[string][]byte{}, map[string]bool{}
		}
		r.read(part, lines)
		if part.once && part.counted && part.failed == 0 && !in.Hidden && run.Exit != nil && *run.Exit == 0 {
			part.acquit() // its status and its summary agree, so a test printed the rest
		}
		if r.alarms == nil {
			part.allClears = part.summaries
		}
		if part.seen {
			total.alarms = append(total.alarms, r.alarms...)
			replaced += " " + r.embeds
			if r.asides != nil {
				total.asides = r.asides
			}
		}
		if part.seen || own >= 0 && (in.runner != nil || part.bad) {
			total.add(part)
			total.heard = append(total.heard, r)
		}
	}
	if i := slices.IndexFunc(lines, missesCoverage); i >= 0 && total.good {
		total.bad = true
		total.say(lines[i])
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
		for _, in := range invocations(shell.Commands(strings.TrimLeft(line, ">$+ ")), "", 0) {
			if in.runner != nil {
				return in.runner.name
			}
		}
	}
	return ""
}
