package verbs

import (
	"slices"
	"strings"
)

// Line is a tm command line with its verb taken out.
type Line struct {
	Verb string   // as typed, so perhaps not in the table
	Args []string // everything else, in the order typed
}

// valueFlags are the flags that every program takes and that have a value.
var valueFlags = []string{"-C", "--dir", "--session", "--format", "--color", "--width"}

// Parse finds the verb, which only the flags common to all programs may
// precede. Any other flag there belongs to the default verb: without its
// grammar, a flag's value cannot be told from a verb.
func Parse(args []string) Line {
	without := func(i int) []string { return slices.Concat(args[:i], args[i+1:]) }
	for i := 0; i < len(args); i++ {
		arg := args[i]
		switch {
		case !strings.HasPrefix(arg, "-"):
			return Line{arg, without(i)}
		case arg == "--help" || arg == "-h":
			return Line{"help", without(i)}
		case arg == "--version":
			return Line{"version", without(i)}
		case slices.Contains(valueFlags, arg):
			i++
		case isCommonFlag(arg):
		default:
			return Line{Default, args}
		}
	}
	return Line{Default, args}
}

// Has reports whether the flag is given, with or without a value, before any "--".
func (l Line) Has(flag string) bool {
	for _, arg := range l.Args {
		if arg == "--" {
			break
		}
		short := len(flag) == 2 && strings.HasPrefix(arg, flag)
		if short || arg == flag || strings.HasPrefix(arg, flag+"=") {
			return true
		}
	}
	return false
}

// Rest returns the arguments other than the flags common to all programs.
func (l Line) Rest() []string {
	var rest []string
	for i := 0; i < len(l.Args); i++ {
		arg := l.Args[i]
		if slices.Contains(valueFlags, arg) {
			i++
		} else if !isCommonFlag(arg) {
			rest = append(rest, arg)
		}
	}
	return rest
}

// isCommonFlag reports whether arg is, by itself, a whole flag that every program takes.
func isCommonFlag(arg string) bool {
	name, _, _ := strings.Cut(arg, "=")
	return name == "--json" || name == "--no-color" || slices.Contains(valueFlags, name) || strings.HasPrefix(arg, "-C")
}
