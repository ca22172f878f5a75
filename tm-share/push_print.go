package main

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"timemachine/internal/base/fail"
	"timemachine/internal/base/shell"
	"timemachine/internal/base/words"
	"timemachine/internal/share/push"
	"timemachine/internal/ui/cli"
)

func printPushPlan(env *cli.Env, p *push.Plan, to string, sent bool) {
	verb := "Would send"
	if sent {
		verb = "Sent"
	}
	env.Printf("%s session %s to %s\n", verb, words.Escape(p.Session), words.Escape(to))
	row := func(name, text string) {
		if text != "" {
			env.Printf("  %-9s %s\n", name, words.Escape(text))
		}
	}
	listed := func(noun string, numbers []int, rest string) string {
		if len(numbers) == 0 {
			return ""
		}
		if len(numbers) > 1 {
			noun += "s"
		}
		return noun + " " + numberSpans(numbers) + rest
	}
	row("ref", p.Ref)
	row("from", p.Author)
	row("timeline", cmp.Or(listed("step", p.Steps, ", with commands and inputs"), "nothing new"))
	row("results", cmp.Or(listed("step", p.Outputs, ""), "none"))
	row("prompts", cmp.Or(listed("turn", p.Prompts, ""), "none"))
	row("private", listed("step", p.Private, ": no input or result, which may quote a file that stays here"))
	row("excluded", strings.Join(p.Excluded, ", "))
	for _, e := range p.Followed {
		row("", fmt.Sprintf("%s too, as another name or a copy of %s", e.Name, e.Of))
	}
	if p.Replaces {
		row("replaces", "the earlier push; whoever pulled that still has it")
	}
	steps, size := map[string][]int{}, int64(0)
	for _, v := range p.Files {
		steps[v.Path], size = append(steps[v.Path], v.Step), size+v.Size
	}
	row("files", fmt.Sprintf("%s of %s, %s before compression", words.Count(len(p.Files), "version"), words.Count(len(steps), "file"), words.Size(size)))
	for _, path := range slices.Sorted(maps.Keys(steps)) {
		env.Printf("    %s  (%s)\n", words.Escape(path), listed("step", slices.Compact(steps[path]), ""))
	}
	if len(p.Quotes) > 0 && sent {
		env.Printf("\nLines of an excluded file were sent in these. To withdraw them, push again and exclude these too:\n")
	} else if len(p.Quotes) > 0 {
		env.Printf("\nLines of an excluded file leave in these, unless you exclude them too:\n")
	}
	for _, e := range p.Quotes {
		env.Printf("  %s has lines of %s\n", words.Escape(e.Name), words.Escape(e.Of))
	}
}

// numberSpans writes ascending numbers as "1-3, 7".
func numberSpans(numbers []int) string {
	var spans []string
	for i := 0; i < len(numbers); i++ {
		span, first := strconv.Itoa(numbers[i]), i
		for i+1 < len(numbers) && numbers[i+1] == numbers[i]+1 {
			i++
		}
		if i > first {
			span += "-" + strconv.Itoa(numbers[i])
		}
		spans = append(spans, span)
	}
	return strings.Join(spans, ", ")
}

// secretsRefusal names each path once, at its first finding.
func secretsRefusal(findings []push.Finding) error {
	err := fail.Refused("nothing was sent: the session seems to hold secrets")
	var names []string
	for _, f := range findings {
		name := cmp.Or(f.Path, f.Text())
		if slices.Contains(names, name) {
			continue
		}
		names = append(names, name)
		switch f.In {
		case "file":
			err = err.Hint("%s, line %d, in step %d: %s", f.Path, f.Line, *f.Step, f.Rule)
		case "call":
			err = err.Hint("%s, in the call of step %d: %s", name, *f.Step, f.Rule)
		default:
			err = err.Hint("%s, in the prompt: %s", name, f.Rule)
		}
	}
	first := shell.Join(names[:1])
	return err.Hint("leave each out, as with --exclude %s, or if it is no secret, add --allow %s", first, first)
}
