package testrun

import "strings"

var nextest = runner{
	name: "nextest", language: "rust", commands: "cargo nextest run,cargo nextest r", operands: testNames, embeds: "cargo", read: readNextest,
	dry: "--no-run", narrows: cargoNarrows + " -E= --filterset= --partition=", modes: cargoModes + " --run-ignored=", values: cargoValues + " -P= --retries=",
}

func readNextest(r *report, lines []string) {
	readRustErrors(r, lines)
	telling := false
	for _, line := range lines {
		status, rest, timed := strings.Cut(strings.TrimSpace(line), " [ ")
		_, name, _ := strings.Cut(rest, "s] ")
		switch {
		case timed && status == "Summary" && strings.Contains(name, " run: "):
			r.summary(tally(name, "passed"), tally(name, "failed timed"), tally(name, "skipped"))
			telling = false
		case timed && name != "" && among(status, "FAIL TIMEOUT SIGSEGV SIGABRT SIGKILL ABORT"):
			if strings.HasPrefix(name, "(") {
				_, name, _ = strings.Cut(name, ") ")
			}
			r.fail(name)
			r.seen, telling = true, !r.counted
		case timed && among(status, "PASS SKIP SLOW LEAK"):
			telling = false
		case line == "error: test run failed":
			r.bad = true
		case telling:
			r.detail(line)
		}
	}
}
