package claude

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"timemachine/internal/session/event"
	"timemachine/internal/session/timeline"
)

var (
	exitLine = lazy(`^Exit code \d+(\n|$)`)
	gapMark  = lazy(`\n*\.\.\. \[\d+ (characters|lines) truncated\] \.\.\.\n*`)
	cwdNote  = lazy(`(^|\n)Shell cwd was reset to [^\n]*$`)
	blankTop = lazy(`^(\s*\n)+`)
)

// hostLimit is how many characters of a command's output the host reads.
const hostLimit = 30000

// Output takes out of a command's result what the host added, so that it compares with a shell's.
func (Adapter) Output(o event.Outcome) event.Output {
	text := o.Text
	if o.Status == timeline.Error {
		text = exitLine().ReplaceAllString(text, "")
	}
	text = trimBlank(cwdNote().ReplaceAllString(text, ""))
	gaps := gapMark().FindAllStringIndex(text, -1)
	if gaps == nil {
		return event.Output{Head: text, Cut: o.OutputFile != ""}
	}
	out := event.Output{Head: text[:gaps[0][0]], Cut: true}
	// What follows the gap is the true end only if the host had not already cut the output there.
	if len(gaps) == 1 && gapSize(text[gaps[0][0]:gaps[0][1]])+len(text) < hostLimit {
		_, out.Tail, _ = strings.Cut(text[gaps[0][1]:], "\n")
	}
	return out
}

// Forms returns the results that the host could make of a command's output and exit status.
func (Adapter) Forms(output string, exit int) []string {
	bare := trimBlank(output)
	return []string{bare, fmt.Sprintf("Exit code %d\n%s", exit, bare)}
}

func gapSize(mark string) int {
	n, _ := strconv.Atoi(strings.Trim(mark, "\n. []abcdefghijklmnopqrstuvwxyz")) // too large gives the largest
	return min(n, hostLimit)
}

// trimBlank drops the blank ends, as the host does.
func trimBlank(text string) string {
	return strings.TrimRight(blankTop().ReplaceAllString(text, ""), " \t\r\n")
}

// lazy keeps the compiling out of the recorder's start-up.
func lazy(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}
