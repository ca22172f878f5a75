package rerun

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"timemachine/internal/base/linediff"
	"timemachine/internal/base/secret"
	"timemachine/internal/session/event"
	"timemachine/internal/session/timeline"
)

// The bounds on the lines in a report.
const (
	maxListed      = 200
	maxTimingLines = 10
)

// Difference is how two results differ.
type Difference struct {
	// Lines are the first of those that changed, each after "-" or "+".
	Lines   []string `json:"lines,omitempty"`
	Added   int      `json:"added"`
	Removed int      `json:"removed"`
	// Compared counts the lines of the original that were compared, and Timings
	// those of them that differ in a timing alone.
	Compared int `json:"compared"`
	Timings  int `json:"timings,omitempty"`
	// TimingLines are the first of those, in pairs as Lines has them.
	TimingLines []string `json:"timing_lines,omitempty"`
	// IDs counts the lines that differ in the id of a process, thread or object.
	IDs int `json:"ids,omitempty"`
	// Hidden says that all that changed is masked.
	Hidden bool `json:"hidden,omitempty"`
}

// compare lists masked lines, but also notices a change under the masks.
func compare(was, now output, timed bool) Difference {
	shownWas, shownNow := was.hide(), now.hide()
	d := differ(shownWas, shownNow, timed)
	if d.Added+d.Removed == 0 && !was.masked && (shownWas != was || shownNow != now) {
		bare := differ(was, now, timed)
		d.Hidden = bare.Added+bare.Removed > 0
	}
	return d
}

func (o output) hide() output {
	if !o.masked {
		o.head, o.tail = secret.Mask(o.head), secret.Mask(o.tail)
	}
	return o
}

func differ(was, now output, timed bool) Difference {
	var d Difference
	a, b := split(was.head), split(now.head)
	usedA, usedB := d.add(a, b, was.cut, now.cut, timed, false)
	if !was.cut && !now.cut {
		return d
	}
	// The ends are compared from the last line up. A whole output's end is what its head left over.
	if a = a[usedA:]; was.cut {
		a = split(was.tail)
	}
	if b = b[usedB:]; now.cut {
		b = split(now.tail)
	}
	if len(a) > 0 && len(b) > 0 {
		slices.Reverse(a)
		slices.Reverse(b)
		d.add(a, b, true, true, timed, true)
	}
	return d
}

// add compares two runs of lines and returns how many of each it accounted for.
// Lines that lie beyond the cut in the other run are no change.
func (d *Difference) add(a, b [][]byte, cutA, cutB, timed, reversed bool) (usedA, usedB int) {
	if cutA {
		b = b[:min(len(b), 2*len(a))]
	}
	if cutB {
		a = a[:min(len(a), 2*len(b))]
	}
	keysA, keysB := a, b
	if timed && !slices.EqualFunc(a, b, bytes.Equal) {
		keysA, keysB = allSteady(a), allSteady(b)
	}
	edits := linediff.Edits(keysA, keysB)
	usedA, usedB = len(a), len(b)
	if n := len(edits); n > 0 && edits[n-1].OldEnd == len(a) && edits[n-1].NewEnd == len(b) {
		last := &edits[n-1]
		paired := min(last.OldEnd-last.OldStart, last.NewEnd-last.NewStart)
		if cutA {
			last.NewEnd = last.NewStart + paired
		}
		if cutB {
			last.OldEnd = last.OldStart + paired
		}
		usedA, usedB = last.OldEnd, last.NewEnd
	}
	d.Compared += usedA
	i, j := 0, 0
	for _, e := range append(edits, linediff.Edit{OldStart: usedA}) {
		for ; i < e.OldStart; i, j = i+1, j+1 {
			if !bytes.Equal(a[i], b[j]) {
				d.excuse(a[i], b[j])
			}
		}
		i, j = e.OldEnd, e.NewEnd
	}
	if reversed {
		slices.Reverse(edits)
	}
	for _, e := range edits {
		d.Removed += d.list("-", a[e.OldStart:e.OldEnd], reversed)
		d.Added += d.list("+", b[e.NewStart:e.NewEnd], reversed)
	}
	return usedA, usedB
}

// excuse counts two lines that differ, but not in a way that is a change.
func (d *Difference) excuse(a, b []byte) {
	if !bytes.Equal(untimed(a), untimed(b)) {
		d.IDs++
		return
	}
	if d.Timings++; len(d.TimingLines) < maxTimingLines {
		d.TimingLines = append(d.TimingLines, "-"+string(a), "+"+string(b))
	}
}

func (d *Difference) list(sign string, lines [][]byte, reversed bool) int {
	for i := range min(len(lines), maxListed-len(d.Lines)) {
		if reversed {
			i = len(lines) - 1 - i
		}
		d.Lines = append(d.Lines, sign+string(lines[i]))
	}
	return len(lines)
}

func split(text string) [][]byte {
	if text == "" {
		return nil
	}
	return bytes.Split(bytes.TrimSuffix([]byte(text), []byte("\n")), []byte("\n"))
}

func allSteady(lines [][]byte) [][]byte {
	keys := make([][]byte, len(lines))
	for i, line := range lines {
		keys[i] = steady(line)
	}
	return keys
}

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
