package testrun

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"timemachine/internal/base/secret"
	"timemachine/internal/session/timeline"
)

// How much of a report is kept.
const (
	maxFailing     = 100
	maxFiles       = 50
	maxLocations   = 100
	maxName        = 300
	maxMessage     = 2 << 10
	maxMessageLine = 400
)

// A report is what one runner's output says.
type report struct {
	runner string
	// root is the project's folder, and dir the one that printed paths start from.
	root, dir string
	targets   []string

	seen      bool // the text is this runner's
	good      bool // some tests ran to a passing end
	bad       bool // something failed, even if no test is named
	empty     bool // no test was found or selected
	broken    bool
	openEnded bool // no summary closes the output, so a part looks like the whole

	midway bool // the end of the output need not tell of a failure
	once   bool // one run printed it all, so only the last summary is its own

	// counted says that the counts are known; onlyFailures, that just failed is.
	counted, onlyFailures   bool
	passed, failed, skipped int

	// summaries counts the closing lines, and allClears those that would have told of any failure in their run.
	summaries, allClears int
	// alarms are those of the runners that were seen.
	alarms, asides []string

	failing []string
	places  []place
	noted   map[place]bool
	message []byte

	// For ReadResults only, by testKey: the tests that failed, the failure text of each, and those that the text now read is about.
	fell  map[string]bool
	told  map[string][]byte
	about []string

	// Of a whole line: its runs, the runners whose reports were taken in, and the verdict.
	started []invocation
	heard   []*runner
	verdict string
}

// summary takes the counts of one closing line. Those of several add up.
func (r *report) summary(passed, failed, skipped int) {
	if r.once {
		r.passed, r.failed, r.skipped, r.good, r.empty = 0, 0, 0, false, false
	}
	r.passed, r.failed, r.skipped = r.passed+passed, r.failed+failed, r.skipped+skipped
	r.seen, r.counted, r.summaries = true, true, r.summaries+1
	r.good, r.empty = r.good || passed > 0, r.empty || passed+failed == 0
}

// turnTo says which test the failure text that follows is about.
func (r *report) turnTo(name string) {
	if r.about = nil; r.told != nil && name != "" {
		r.about = []string{testKey(name)}
	}
}

// fail notes a failing test, and turns to it.
func (r *report) fail(name string) {
	r.bad = true
	if r.turnTo(name); r.about != nil {
		r.fell[r.about[0]] = true
	}
	if name, _, _ = secret.MaskHead(strings.TrimSpace(name), maxName); name != "" && len(r.failing) < maxFailing && !slices.Contains(r.failing, name) {
		r.failing = append(r.failing, name)
	}
}

// acquit forgets the failures that were noted.
func (r *report) acquit() {
	r.bad, r.broken, r.failing, r.message, r.about = false, false, nil, nil, nil
	clear(r.fell)
}

// crash notes that the code did not build or load, or took the run down.
func (r *report) crash() { r.bad, r.broken, r.about = true, true, nil }

// detail takes a line of failure text, and the places that it names.
func (r *report) detail(line string) {
	r.say(line)
	r.scan(line)
}

// say takes a line of failure text.
func (r *report) say(line string) {
	// Twice the room, so that a secret which straddles the end is still recognised.
	keep := func(message []byte) []byte {
		if text := strings.TrimSpace(line); len(message) < 2*maxMessage && !isNoise(text) {
			text, _, _ = secret.MaskHead(text, maxMessageLine)
			return append(append(message, text...), '\n')
		}
		return message
	}
	r.message = keep(r.message)
	for _, key := range r.about {
		r.told[key] = keep(r.told[key])
	}
}

func isNoise(text string) bool {
	return strings.Trim(text, "^~-=_⎯─│{}. ") == "" || containsAny(text, "node:internal", "node:async", "node_modules/", "/rustc/", "/src/testing/", "/src/runtime/")
}

// explainFrom takes the failure text from output of no known shape: from the first line that speaks of one.
func (r *report) explainFrom(lines []string) {
	first := slices.IndexFunc(lines, func(line string) bool {
		return containsAny(strings.ToLower(line), "fail", "error", "assert", "panic", "exception", "traceback")
	})
	if first < 0 {
		return
	}
	// Node prints the place, the source line and a caret ahead of the error.
	for _, line := range lines[max(first-3, 0):] {
		r.detail(line)
		r.broken = r.broken || failsToLoad(line)
	}
}

func failsToLoad(line string) bool {
	return containsAny(line, "SyntaxError", "IndentationError", "ImportError", "ModuleNotFoundError", "Cannot find module", "error TS")
}

// add takes in the report of another runner that the same line started.
func (r *report) add(part *report) {
	if r.runner == "" || part.seen && !r.seen || (part.bad || part.failed > 0) && !r.bad && r.failed == 0 {
		r.runner = part.runner
	}
	r.seen, r.good, r.bad, r.empty = r.seen || part.seen, r.good || part.good, r.bad || part.bad, r.empty || part.empty
	r.broken, r.openEnded = r.broken || part.broken, r.openEnded || part.openEnded
	r.midway = r.midway || part.midway
	r.counted, r.onlyFailures = r.counted || part.counted, r.onlyFailures || part.onlyFailures
	r.passed, r.failed, r.skipped = r.passed+part.passed, r.failed+part.failed, r.skipped+part.skipped
	r.summaries, r.allClears = r.summaries+part.summaries, r.allClears+part.allClears
	r.failing, r.places = append(r.failing, part.failing...), append(r.places, part.places...)
	r.message = append(r.message, part.message...)
	maps.Copy(r.fell, part.fell)
	maps.Copy(r.told, part.told)
}

func (r *report) test() *timeline.Test {
	t := &timeline.Test{Runner: r.runner, Verdict: r.verdict}
	if r.counted || r.onlyFailures {
		t.Failed = new(r.failed)
	}
	if r.counted && !r.onlyFailures {
		t.Passed, t.Skipped = new(r.passed), new(r.skipped)
	}
	if r.verdict != timeline.Fail {
		return t
	}
	t.Failing, t.Broken = r.failing[:min(len(r.failing), maxFailing)], r.broken
	t.Message, _, _ = secret.MaskHead(strings.TrimSpace(string(r.message)), maxMessage)
	for _, p := range r.places {
		file, ok := r.inProject(cmp.Or(p.dir, r.dir), p.path)
		if !ok {
			continue
		}
		if len(t.Files) < maxFiles && !slices.Contains(t.Files, file) {
			t.Files = append(t.Files, file)
		}
		if at := (timeline.Location{Path: file, Line: p.line}); p.line > 0 && len(t.Locations) < maxLocations && !slices.Contains(t.Locations, at) {
			t.Locations = append(t.Locations, at)
		}
	}
	return t
}
