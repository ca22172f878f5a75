package main

import (
	"fmt"
	"strings"

	"timemachine/internal/base/words"
	"timemachine/internal/ui/cli"
	"timemachine/internal/ui/term"
)

// fitted escapes recorded text and, for a person, cuts it to what is left of the line.
func fitted(env *cli.Env, used int, text string) string {
	if text = words.Escape(text); env.Tree {
		return term.Fit(text, env.Room(used))
	}
	return text
}

// say prints a sentence after lead, which is plain text.
func say(env *cli.Env, lead, format string, a ...any) {
	env.Printf("%s%s\n", lead, env.Wrap(term.Width(lead), fmt.Sprintf(format, a...)))
}

// printQuoted prints one line of a file or of a command's output.
func printQuoted(env *cli.Env, paint func(string) string, line string) {
	env.Printf("   %s %s\n", env.Paint.Dim("│"), paint(fitted(env, 5, term.ExpandTabs(strings.TrimSuffix(line, "\n")))))
}

// diffPaint is the colour of a line of a diff.
func diffPaint(env *cli.Env, line string) func(string) string {
	switch line[0] {
	case '+':
		return env.Paint.Green
	case '-':
		return env.Paint.Red
	}
	return env.Paint.Dim
}

func plain(s string) string { return s }

// stepList names the latest of some steps.
func stepList[N int | string](steps []N) string {
	var words []string
	for _, n := range steps[max(0, len(steps)-shownSteps):] {
		words = append(words, fmt.Sprint(n))
	}
	switch list := strings.Join(words, ", "); {
	case len(steps) == 0:
		return "no recorded step"
	case len(steps) == 1:
		return "step " + list
	case len(steps) > shownSteps:
		return fmt.Sprintf("steps %s and %d earlier", list, len(steps)-shownSteps)
	default:
		return "steps " + list
	}
}
