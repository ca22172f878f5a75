package suspect

import (
	"fmt"
	"slices"
	"strings"

	"timemachine/internal/base/linediff"
	"timemachine/internal/base/words"
	"timemachine/internal/cause/outline"
)

// impact is how much an edit can alter what a program does, the most first.
type impact int

const (
	substantive impact = iota
	renaming
	cosmetic
)

// revision is a file before and after.
type revision struct {
	old, new           *outline.File
	oldLines, newLines [][]byte
	edits              []edit
}

// edit is one run of changed lines.
type edit struct {
	linediff.Edit
	nature impact
	// removed and added are the tokens that only one side has.
	removed, added []outline.Token
	// touched are the definitions that it lies in, and dropped the names that it leaves undefined.
	touched []*outline.Definition
	dropped []string
}

func newRevision(path string, before, after []byte) *revision {
	r := &revision{
		old: outline.Parse(path, before), new: outline.Parse(path, after),
		oldLines: linediff.Lines(before), newLines: linediff.Lines(after),
	}
	// A formatter moves tokens across the borders of edits, so the whole file is asked first.
	formatted := len(before) > 0 && len(after) > 0 && slices.EqualFunc(significantTokens(r.old, r.old.Tokens), significantTokens(r.new, r.new.Tokens), same)
	oldNames, newNames := definedIn(r.old), definedIn(r.new)
	renames := renames{}
	for _, lines := range linediff.Edits(r.oldLines, r.newLines) {
		e := edit{Edit: lines}
		was, is := significantTokens(r.old, r.old.Between(e.OldStart+1, e.OldEnd)), significantTokens(r.new, r.new.Between(e.NewStart+1, e.NewEnd))
		e.removed, e.added = without(was, is), without(is, was)
		for _, t := range is {
			if d := r.new.At(t.Line); len(e.touched) == 0 || e.touched[len(e.touched)-1] != d {
				e.touched = append(e.touched, d)
			}
		}
		if len(is) == 0 {
			e.touched = append(e.touched, r.new.At(e.NewStart))
		}
		for _, t := range e.removed {
			if oldNames[t.Text] && !newNames[t.Text] {
				e.dropped = append(e.dropped, t.Text)
			}
		}
		switch {
		case formatted, len(after) > 0 && slices.EqualFunc(was, is, same):
			e.nature = cosmetic
		case r.new.Language.IsCode() && len(e.dropped) == 0 && renames.explain(r, was, is):
			e.nature = renaming
		}
		r.edits = append(r.edits, e)
	}
	return r
}

func definedIn(f *outline.File) map[string]bool {
	names := map[string]bool{}
	for _, d := range f.Definitions[1:] {
		names[d.Name] = true
	}
	return names
}

func same(a, b outline.Token) bool { return a.Kind == b.Kind && a.Text == b.Text }

// significantTokens leaves out the tokens that formatters add and remove. Where
// indentation has meaning, it adds a mark for each change of it.
func significantTokens(f *outline.File, tokens []outline.Token) []outline.Token {
	kept := make([]outline.Token, 0, len(tokens))
	is := func(i int, marks string) bool {
		return i >= 0 && i < len(tokens) && tokens[i].Kind == outline.Mark && strings.Contains(marks, tokens[i].Text)
	}
	arrowParameter := func(i int) bool { return is(i-1, "(") && is(i+1, ")") && is(i+2, "=") && is(i+3, ">") }
	indented := f.Language == outline.Python || f.Language == outline.Config
	var levels []int32
	depth := 0
	for i, t := range tokens {
		if indented && t.Indent >= 0 && depth <= 0 {
			if levels == nil {
				levels = enclosingIndents(f, t.Line)
			}
			for len(levels) > 0 && levels[len(levels)-1] >= t.Indent {
				levels = levels[:len(levels)-1]
			}
			levels = append(levels, t.Indent)
			kept = append(kept, outline.Token{Text: strings.Repeat("\t", len(levels)), Line: t.Line})
		}
		if is(i, "([{") {
			depth++
		} else if is(i, ")]}") {
			depth--
		}
		optional := is(i, ",") && is(i+1, ")]}") || is(i, ";") && f.Language != outline.Rust || arrowParameter(i+1) || arrowParameter(i-1)
		if !optional || !f.Language.IsCode() {
			t.Text = strings.ReplaceAll(t.Text, "\r\n", "\n")
			kept = append(kept, t)
		}
	}
	return kept
}

// enclosingIndents lists, outermost first, the indentation of the blocks open above a line.
func enclosingIndents(f *outline.File, line int) (levels []int32) {
	const lookBack = 200
	for _, t := range slices.Backward(f.Between(line-lookBack, line-1)) {
		if t.Indent >= 0 && (len(levels) == 0 || t.Indent < levels[0]) {
			if levels = slices.Insert(levels, 0, t.Indent); t.Indent == 0 {
				break
			}
		}
	}
	return levels
}

// without returns the tokens of a that b has no match for.
func without(a, b []outline.Token) (rest []outline.Token) {
	counts := map[string]int{}
	for _, t := range b {
		counts[t.Text]++
	}
	for _, t := range a {
		if counts[t.Text]--; counts[t.Text] < 0 {
			rest = append(rest, t)
		}
	}
	return rest
}

// renames remembers which names each definition holds.
type renames map[*outline.Definition]map[string]bool

// explain reports whether is differs from was only in that variables have
// new names: ones that their function lacked, with no use of the old ones left.
func (known renames) explain(r *revision, was, is []outline.Token) bool {
	if len(was) != len(is) {
		return false
	}
	for i, old := range was {
		now := is[i]
		if same(old, now) {
			continue
		}
		from, to := r.old.At(old.Line), r.new.At(now.Line)
		member := i > 0 && was[i-1].Is(".") && (i < 2 || !was[i-2].Is("."))
		if old.Kind != outline.Name || now.Kind != outline.Name || outline.IsKeyword(old.Text) || outline.IsKeyword(now.Text) || member ||
			known.has(from, now.Text) || known.has(to, old.Text) || !known.repeats(from, old.Text) {
			return false
		}
	}
	return true
}

// count notes each name in d, as true if it occurs more than once.
func (known renames) count(d *outline.Definition) map[string]bool {
	if known[d] == nil {
		known[d] = map[string]bool{}
		for i, t := range d.Tokens {
			if t.Kind == outline.Name && (i == 0 || !d.Tokens[i-1].Is(".")) {
				_, again := known[d][t.Text]
				known[d][t.Text] = again
			}
		}
	}
	return known[d]
}

func (known renames) has(d *outline.Definition, name string) bool {
	_, ok := known.count(d)[name]
	return ok
}

// repeats tells a variable, which is declared and then used, from a key or a call that was swapped for another.
func (known renames) repeats(d *outline.Definition, name string) bool { return known.count(d)[name] }

// hunk writes an edit as a unified diff does, cut to a size that can be read at a glance.
func (r *revision) hunk(i int) string {
	const context, maxSide, maxLine = 2, 12, 400
	e := r.edits[i]
	before, after := min(context, e.NewStart), min(context, len(r.newLines)-e.NewEnd)
	if i > 0 {
		before = min(before, e.NewStart-r.edits[i-1].NewEnd)
	}
	if i+1 < len(r.edits) {
		after = min(after, r.edits[i+1].NewStart-e.NewEnd)
	}
	span := func(start, end int) string {
		if size := end - start + before + after; size > 0 {
			return fmt.Sprintf("%d,%d", start-before+1, size)
		}
		return fmt.Sprintf("%d,0", start)
	}
	var out strings.Builder
	fmt.Fprintf(&out, "@@ -%s +%s @@\n", span(e.OldStart, e.OldEnd), span(e.NewStart, e.NewEnd))
	write := func(sign string, lines [][]byte) {
		for _, line := range head(lines, maxSide) {
			out.WriteString(sign + words.Shorten(strings.TrimRight(string(line), "\r\n"), maxLine) + "\n")
		}
		if len(lines) > maxSide {
			fmt.Fprintf(&out, "%s… %d more\n", sign, len(lines)-maxSide)
		}
	}
	write(" ", r.newLines[e.NewStart-before:e.NewStart])
	write("-", r.oldLines[e.OldStart:e.OldEnd])
	write("+", r.newLines[e.NewStart:e.NewEnd])
	write(" ", r.newLines[e.NewEnd:e.NewEnd+after])
	return out.String()
}
