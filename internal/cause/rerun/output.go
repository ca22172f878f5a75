package rerun

import (
	"regexp"
	"strconv"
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

var (
	exitLine = regexp.MustCompile(`^Exit code \d+(\n|$)`)
	gapMark  = regexp.MustCompile(`\n*\.\.\. \[\d+ (characters|lines) truncated\] \.\.\.\n*`)
	cwdNote  = regexp.MustCompile(`(^|\n)Shell cwd was reset to [^\n]*$`)
	blankTop = regexp.MustCompile(`^(\s*\n)+`)
)

// read takes out of a result what the host added, so that it compares with a shell's.
func (j *Job) read(o event.Outcome) output {
	if j.Step.Tool != event.Bash {
		return output{head: o.Text}
	}
	text := o.Text
	if o.Status == timeline.Error {
		text = exitLine.ReplaceAllString(text, "")
	}
	text = trimBlank(cwdNote.ReplaceAllString(text, ""))
	const limit = "the output was too long to be passed on whole"
	if gaps := gapMark.FindAllStringIndex(text, -1); gaps != nil {
		out := output{head: wholeLines(text[:gaps[0][0]]), cut: true, limit: limit}
		// What follows the gap is the true end only if the host had not already cut the output there.
		if len(gaps) == 1 && gapSize(text[gaps[0][0]:gaps[0][1]])+len(text) < hostLimit {
			_, out.tail, _ = strings.Cut(text[gaps[0][1]:], "\n")
		}
		return out
	}
	if o.OutputFile != "" {
		return output{head: wholeLines(text), cut: true, limit: limit}
	}
	return output{head: text}
}

// hostLimit is how many characters of a command's output the host reads.
const hostLimit = 30000

func gapSize(mark string) int {
	n, _ := strconv.Atoi(strings.Trim(mark, "\n. []abcdefghijklmnopqrstuvwxyz")) // too large gives the largest
	return min(n, hostLimit)
}

// trimBlank drops the blank ends, as the host does.
func trimBlank(text string) string {
	return strings.TrimRight(blankTop.ReplaceAllString(text, ""), " \t\r\n")
}

// wholeLines drops a last line that a cut may have broken.
func wholeLines(text string) string {
	return text[:strings.LastIndexByte(text, '\n')+1]
}
