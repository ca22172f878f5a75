package suspect

import (
	"slices"

	"timemachine/internal/cause/outline"
)

// breadth weighs an edit by how many of the calls that reach its function it can affect.
// An ordinary edit at the top of a function has 1.
func (r *revision) breadth(e *edit) float64 {
	if !r.new.Language.IsCode() || len(e.touched) != 1 {
		return 1
	}
	d, share := e.touched[0], 1.0
	was, is := r.old.Between(e.OldStart+1, e.OldEnd), r.new.Between(e.NewStart+1, e.NewEnd)
	changed := slices.Concat(e.removed, e.added)
	only := func(marks ...string) bool {
		return len(changed) > 0 && !slices.ContainsFunc(changed, func(t outline.Token) bool { return !slices.ContainsFunc(marks, t.Is) })
	}
	switch {
	case only("=") && comparisons(was) > 0 && comparisons(was) == comparisons(is) && len(changed) == 1:
		share = 0.65 // < for <= matters at one value
	case only("!", "not", "(", ")", "=", "true", "false", "True", "False") && !only("(", ")", "="):
		share = 1.3 // a reversed condition matters at every value
	case isTable(d) && len(changed) <= 4:
		share = 0.6 // one entry of many
	}
	for range min(4, conditionsAround(d, e.NewStart+1)) {
		share *= 0.88
	}
	return share
}

func comparisons(tokens []outline.Token) (n int) {
	for _, t := range tokens {
		if t.Is("<") || t.Is(">") {
			n++
		}
	}
	return n
}

// isTable reports whether a definition is a long list of literals.
func isTable(d *outline.Definition) bool {
	const long = 50
	literals, names := 0, 0
	for _, t := range head(d.Tokens, 40*long) {
		if t.Kind == outline.Name {
			names++
		} else if t.Kind != outline.Mark {
			literals++
		}
	}
	return literals >= long && literals > 2*names
}

// conditionsAround counts the branches of d that must be taken to reach a line.
func conditionsAround(d *outline.Definition, line int) (n int) {
	const lookBack = 200
	indent := int32(-1)
	tokens := d.File.Between(max(d.First, line-lookBack), line)
	for i, t := range slices.Backward(tokens) {
		if t.Indent < 0 || indent >= 0 && t.Indent >= indent {
			continue
		}
		if t.Is("}") && i+1 < len(tokens) {
			t.Text, t.Kind = tokens[i+1].Text, tokens[i+1].Kind
		}
		if indent >= 0 && slices.ContainsFunc([]string{"if", "else", "elif", "case", "default", "catch", "except"}, t.Is) {
			n++
		}
		indent = t.Indent
	}
	return n
}
