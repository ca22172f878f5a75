package testrun

import (
	"strings"
)

const (
	cargoNarrows = "-p= --package= --lib --bins --bin= --test= --tests --doc --example= --exclude= --skip= --exact --ignored --manifest-path= --no-default-features"
	cargoModes   = "--workspace --all --features= -F= --all-features --include-ignored --ignored --release"
	cargoValues  = "--color= -j= --jobs= --target= --target-dir= --profile= --test-threads= --format= --message-format= -Z= --config="
)

var cargo = runner{
	name: "cargo", language: "rust", commands: "cargo test,cargo t", operands: testNames, read: readCargo,
	dry: "--no-run --list", narrows: cargoNarrows, modes: cargoModes, midway: "--no-fail-fast", values: cargoValues,
	alarms: []string{"test name ... FAILED", "error: test failed", "test result: FAILED. 1 passed; 1 failed; 0 ignored"},
	roll:   rollCargo, quiet: "-q --quiet", pick: pickCargo, afterDashes: true,
}

func readCargo(r *report, lines []string) {
	readRustErrors(r, lines)
	telling, listing := false, false
	counted, running := 0, "" // how many of the failing tests a summary has counted, and the test that has begun
	died := false
	for _, line := range lines {
		switch test, isTest := strings.CutPrefix(line, "test "); {
		case strings.HasPrefix(line, "test result: "):
			r.summary(tally(line, "passed"), tally(line, "failed"), tally(line, "ignored"))
			r.openEnded, telling, listing, counted, running = true, false, false, len(r.failing), ""
		case isTest && strings.HasSuffix(test, " ... FAILED"):
			r.seen = true
			r.fail(strings.TrimSuffix(strings.TrimSuffix(test, " ... FAILED"), " - should panic"))
		case isTest && strings.Contains(test, " ...") && !containsAny(test, " ... ok", " ... ignored"):
			running, _, _ = strings.Cut(test, " ...")
		case strings.Contains(line, "process didn't exit successfully") && strings.Contains(line, "(signal: "):
			r.crash()
			r.say(line[strings.LastIndex(line, "(signal: "):])
			died = true
		case line == "failures:":
			listing = true
		case strings.HasPrefix(line, "---- ") && strings.HasSuffix(line, " stdout ----"):
			telling, listing = r.bad || listing, false
			r.turnTo(strings.TrimSuffix(line[len("---- "):], " stdout ----"))
		case listing && strings.HasPrefix(line, "    "):
			r.fail(line)
		case hasPrefix(line, "error: test failed", "error: doctest failed") || strings.HasPrefix(line, "error: ") && tally(line, "target targets") > 0:
			r.seen, r.bad = true, true
		case strings.Contains(line, "has overflowed its stack"):
			_, name, _ := strings.Cut(line, "thread '")
			name, _, _ = strings.Cut(name, "'")
			r.crash()
			r.fail(name)
			r.detail(line)
			died = true
		case strings.HasPrefix(line, "note: run with"):
		case telling, strings.Contains(line, "panicked at "):
			r.detail(line)
		}
	}
	if died = died || running != "" && r.bad; died {
		// A test program that dies prints no summary, so how many passed is not known.
		r.crash()
		r.fail(running)
		r.failed, r.onlyFailures = max(r.failed+len(r.failing)-counted, 1), true
	}
}

// readRustErrors takes the compiler's errors and leaves its warnings.
func readRustErrors(r *report, lines []string) {
	var held []string
	telling := false
	for _, line := range lines {
		if strings.HasPrefix(line, "error: could not compile") {
			r.crash()
			r.onlyFailures = true
			for _, line := range held {
				r.detail(line)
			}
			held, telling = nil, false
		} else if telling = hasPrefix(line, "error[", "error:") || telling && !strings.HasPrefix(line, "warning"); telling {
			held = append(held, line)
		}
	}
}

var nextest = runner{
	name: "nextest", language: "rust", commands: "cargo nextest run,cargo nextest r", operands: testNames, embeds: "cargo", read: readNextest,
	dry: "--no-run", narrows: cargoNarrows + " -E= --filterset= --partition=", modes: cargoModes + " --run-ignored=", values: cargoValues + " -P= --retries=",
	roll: rollNextest,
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

func rollCargo(lines []string, note noter) {
	for _, line := range lines {
		test, isTest := strings.CutPrefix(line, "test ")
		name, result, _ := strings.Cut(test, " ... ")
		if name = strings.TrimSuffix(name, " - should panic"); isTest && result == "ok" {
			note(name, Passed)
		} else if isTest && strings.HasPrefix(result, "ignored") {
			note(name, Skipped)
		}
	}
}

func pickCargo(w wanted) (options, targets []string) {
	if containsAny(strings.Join(w.names, ""), " ") { // a doctest, whose name holds its line number
		return nil, nil
	}
	return []string{"--exact"}, w.names
}

func rollNextest(lines []string, note noter) {
	for _, line := range lines {
		if rest, ok := strings.CutPrefix(strings.TrimSpace(line), "PASS [ "); ok {
			_, name, _ := strings.Cut(rest, "s] ")
			if strings.HasPrefix(name, "(") {
				_, name, _ = strings.Cut(name, ") ")
			}
			note(name, Passed)
		}
	}
}
