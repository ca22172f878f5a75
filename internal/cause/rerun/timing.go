package rerun

import (
	"bytes"
	"regexp"
)

// span is a length of time: 12ms, 0.3 s, 1m2.5s, 0:01:02.
const span = `(?:(?:\d+(?:\.\d+)? ?(?:[nµμum]?s|secs?|seconds?|milliseconds?|min|minutes?|[mh]) ?)+\b|\d+(?::\d\d)+(?:\.\d+)?)`

// finished are the words after which "in 3s" was measured, as it was not in "expires in 3s".
const finished = `finished|done|completed?|built|compiled|generated|ready|ran|passed|failed|skipped|deselected|collected|xfailed|xpassed|` +
	`\d+ (?:errors?|warnings?|tests?|files?|packages?)|success(?:ful(?:ly)?)?|installed|fetched`

// timings match a measured time, with what must stay of the match in group 1.
// Each needs its setting, since "want 5s" in a failure is no timing.
var timings = []*regexp.Regexp{
	regexp.MustCompile(`^((?:ok|FAIL) *\t\S+\t)(?:` + span + `|\(cached\))`),
	regexp.MustCompile(`(?i)((?:\b(?:took|time|elapsed|duration|estimated|start at|real|user|sys|passed|failed)\b[ \t:=]*))` + span + `(?: \([^()]*\d ?m?s\b[^()]*\))?`),
	regexp.MustCompile(`(?i)(\b(?:` + finished + `)\b.*?\bin )` + span + `(?: \(` + span + `\))?`),
	regexp.MustCompile(`() ?[(\[] *` + span + ` *[)\]]`),
	regexp.MustCompile(`^(\s*[✓✔×✗❯] .*?) ` + span + `$`),
	regexp.MustCompile(`(?i)(\b(?:duration_?ms|durationSeconds|elapsed)"?[ :=]+)\d+(?:\.\d+)?(?:e-?\d+)?`),
	regexp.MustCompile(`("Time":")[^"]*`),
	regexp.MustCompile(`()[\d.]+ (?:runs/s|assertions/s|ns/op|wallclock secs.*)`),
}

// untimed returns a line without the times that a tool measured.
func untimed(line []byte) []byte {
	if !bytes.ContainsAny(line, "0123456789") && !bytes.Contains(line, []byte("(cached)")) {
		return line
	}
	for _, timing := range timings {
		line = timing.ReplaceAll(line, []byte("$1"))
	}
	return line
}

// givenID matches the number that the system gave a Rust thread, a Node process, a goroutine or a Python object.
var givenID = regexp.MustCompile(`^(thread '.*') \(\d+\)( panicked| has overflowed)|^(\(node:)\d+\)|^(goroutine |created by .* in goroutine )\d+|( at 0x)[0-9a-f]{8,}>`)

// steady returns a line without what differs from one run to the next anyway.
func steady(line []byte) []byte { return givenID.ReplaceAll(untimed(line), []byte("$1$2$3$4$5")) }
