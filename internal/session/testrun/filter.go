package testrun

import (
	"regexp"
	"slices"
	"strings"

	"timemachine/internal/base/shell"
)

// A passage follows a run's output through the rest of its line, to learn
// whether a failure would have come out at the end. A filter that is not
// understood is taken to drop it.
type passage struct {
	// alarms are the lines to follow, with the one that is printed last at the end.
	alarms []string
	// printed counts the lines that came out.
	printed int
	// later are the line's other runs, which may push this one's output out of a tail.
	later []invocation
	// midway says that the run's own passes may do so too.
	midway bool
}

// maxFilters ends the passage through an absurd pipeline.
const maxFilters = 16

// shows reports whether an alarm that in printed would be in the line's output.
func (p passage) shows(in invocation) bool {
	left, file := p.through(in.Command, p.alarms)
	if file == "" {
		return len(left) > 0
	}
	return slices.ContainsFunc(in.after, func(reader shell.Command) bool {
		i := slices.Index(reader.Words, file)
		if i < 1 {
			return false
		}
		reader.Words = slices.Delete(slices.Clone(reader.Words), i, i+1)
		shown, again := p.through(reader, p.filter(reader, left, len(p.later) > 0))
		return len(shown) > 0 && again == ""
	})
}

// through returns the alarms that reach the end of c's pipeline, and the file that they are sent to, if any.
func (p passage) through(c shell.Command, alarms []string) (left []string, file string) {
	for n := 0; c.Pipe != nil; n++ {
		if c.Pipe.Reader == nil || n == maxFilters {
			return nil, ""
		}
		shared := c.Pipe.Looped || slices.ContainsFunc(p.later, func(other invocation) bool { return other.Pipe == c.Pipe })
		c = *c.Pipe.Reader
		alarms = p.filter(c, alarms, shared)
	}
	return alarms, c.Stdout
}

// filter returns the alarms that one command lets through. shared says that it reads other runs too.
func (p passage) filter(c shell.Command, alarms []string, shared bool) []string {
	name, args := program(c.Words[0]), c.Words[1:]
	// Only the last filter's lines can be counted, and the host trims a blank one from either end.
	full := c.Pipe != nil || c.Stdout != "" || p.printed+2 >= lineLimit(args)
	switch {
	case among(name, "cat tee echo less more uniq"), among(name, "head tail") && !full:
		return alarms
	case name == "cut" && hasPrefix(strings.Join(args, ""), "-c1-", "-c-"):
		return alarms
	case name == "tail" && !shared && !p.midway && slices.Contains(alarms, p.alarms[len(p.alarms)-1]):
		return p.alarms[len(p.alarms)-1:]
	case among(name, "grep egrep rg"):
		if keeps := grep(name, args); keeps != nil {
			return slices.DeleteFunc(slices.Clone(alarms), func(line string) bool { return !keeps(line) })
		}
	}
	return nil
}

// lineLimit returns how many lines head or tail lets through, or 0 if the arguments are no plain count.
func lineLimit(args []string) int {
	if len(args) == 0 {
		return 10
	}
	count := strings.Join(args, "")
	for _, option := range [...]string{"--lines=", "-n", "-"} {
		if text, ok := strings.CutPrefix(count, option); ok && isNumber(text) {
			n, _, _ := number(text)
			return n
		}
	}
	return 0
}

// grep returns a test for the lines that it keeps, or nil if it does more than choose lines by a known pattern.
func grep(name string, args []string) func(line string) bool {
	var flags string
	var patterns []string
	for i := 0; i < len(args); i++ {
		switch word := args[i]; {
		case (word == "-e" || word == "--") && i+1 < len(args):
			i++
			patterns = append(patterns, args[i])
		case among(word, "-A -B -C"):
			i++
		case word == "--line-buffered" || strings.HasPrefix(word, "--color"):
		case strings.HasPrefix(word, "-"):
			flags += word[1:]
		default:
			patterns = append(patterns, word)
		}
	}
	pattern := strings.Join(patterns, "\n")
	if strings.Trim(flags, "ABCEFPaiv"+digits) != "" || slices.ContainsFunc(patterns, isVariable) {
		return nil
	}
	if strings.Contains(flags, "F") {
		pattern = regexp.QuoteMeta(pattern)
	} else if name == "grep" && !strings.ContainsAny(flags, "EP") {
		pattern = strings.NewReplacer(`\|`, `|`, `|`, `\|`, `\(`, `(`, `(`, `\(`, `\)`, `)`, `)`, `\)`, `\+`, `+`, `+`, `\+`, `\?`, `?`, `?`, `\?`).Replace(pattern)
	}
	if strings.Contains(flags, "i") {
		pattern = "(?i)" + pattern
	}
	matcher, err := regexp.Compile(strings.ReplaceAll(pattern, "\n", "|"))
	if err != nil {
		return nil
	}
	return func(line string) bool { return matcher.MatchString(line) != strings.Contains(flags, "v") }
}

func isVariable(word string) bool { return len(word) > 1 && word[0] == '$' }

// clips reports whether a filter keeps only pieces of lines, as grep -o does. That
// can turn "1 failed, 4 passed in 2s" into a summary that looks whole.
func (in invocation) clips() bool {
	return slices.ContainsFunc(in.after, func(c shell.Command) bool {
		return among(program(c.Words[0]), "grep egrep rg") && slices.ContainsFunc(c.Words[1:], func(word string) bool {
			return word == "--only-matching" || strings.HasPrefix(word, "-") && !strings.HasPrefix(word, "--") && strings.Contains(word, "o")
		})
	})
}

// speaksLast reports whether nothing after the run can print another report.
func (in invocation) speaksLast() bool {
	readers := 0
	for c := &in.Command; c != nil && c.Pipe != nil && readers < maxFilters; c = c.Pipe.Reader {
		readers++
	}
	return every(in.after[min(readers, len(in.after)):], func(c shell.Command) bool { return among(c.Words[0], "echo true :") })
}
