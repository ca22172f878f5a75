package carry

import (
	"slices"
	"strings"

	"timemachine/internal/cause/outline"
)

type kind int

const (
	// setup runs with every test beside it: hooks, and statements that define nothing.
	setup kind = iota
	definition
	imported
	test
	// group holds other units: a describe, a class, a module, Go's import ( … ).
	group
)

// unit is a statement of a file or of a group, with the comments and attributes above it.
type unit struct {
	kind kind
	// key finds the same unit in another version of the file.
	key string
	// title is a test's name, and binds the names by which others use the unit.
	title string
	binds []string
	// tokens are only the heading of a group.
	tokens []outline.Token
	// Its lines are [from, to), counted from 0, and a group's members have [opens, closes).
	from, to, opens, closes int
	members                 []*unit
	parent                  *unit
	// forTests says that Rust builds it only for tests.
	forTests bool
	// hasSubtests says that a group is a test as well.
	hasSubtests bool
}

func (u *unit) holds(line int) bool { return u.from < line && line <= u.to }

// source is a file cut into units.
type source struct {
	path     string
	language outline.Language
	lines    []string
	root     *unit
	// all has every unit but the root, each before its members.
	all []*unit
	// mentions is kept by mentioned.
	mentions map[string]bool
}

// maxNesting bounds how deep groups are opened.
const maxNesting = 12

func parse(path, text string) *source {
	text = strings.TrimPrefix(text, "\ufeff")
	if text != "" && !strings.HasSuffix(text, "\n") {
		text += "\n"
	}
	f := outline.Parse(path, []byte(text))
	s := &source{path: path, language: f.Language, lines: slices.Collect(strings.Lines(text))}
	s.root = &unit{kind: group, to: len(s.lines), closes: len(s.lines)}
	s.fill(s.root, f.Tokens, 0)
	return s
}

func (s *source) text(from, to int) string { return strings.Join(s.lines[from:to], "") }

// fill cuts tokens into the members of in.
func (s *source) fill(in *unit, tokens []outline.Token, depth int) {
	from, seen := in.opens, map[string]int{}
	for len(tokens) > 0 {
		start, end := s.statement(tokens)
		u := &unit{tokens: tokens[:end], from: from, to: min(max(lastLine(tokens[end-1]), from), in.closes), parent: in}
		u.forTests = in.forTests || has(tokens[:start], "test") && !has(tokens[:start], "not")
		s.name(u, tokens[:start], tokens[start:end])
		seen[u.key]++
		u.key += strings.Repeat("'", min(seen[u.key]-1, 99))
		in.members, s.all = append(in.members, u), append(s.all, u)
		if u.kind == group {
			s.open(u, start, depth)
		}
		from, tokens = u.to, tokens[end:]
	}
}

// open finds a group's members. One that is not laid out on lines of their own stays in one piece.
func (s *source) open(u *unit, start, depth int) {
	first, last := start+1, len(u.tokens)
	opener := map[bool]string{true: ":", false: "{"}[s.language == outline.Python]
	if s.language == outline.Go {
		opener = "("
	}
	for first < last && (u.tokens[first].Indent < 0 || !u.tokens[first-1].Is(opener)) {
		first++
	}
	if u.closes = u.to; s.language != outline.Python {
		for last--; last > first && u.tokens[last].Indent < 0; {
			last--
		}
		u.closes = u.tokens[last].Line - 1
	}
	if first >= last || depth == maxNesting || s.language != outline.Python && nesting(u.tokens[last]) >= 0 {
		if u.kind = definition; s.language == outline.JavaScript {
			u.kind = test
		}
		return
	}
	body := u.tokens[first:last]
	u.opens, u.tokens = u.tokens[first-1].Line, u.tokens[:first]
	s.fill(u, body, depth+1)
}

// statement measures the statement that tokens begin with; it starts after its attributes.
func (s *source) statement(tokens []outline.Token) (start, end int) {
	depth := 0
	for i, t := range tokens {
		if i > 0 && depth <= 0 && t.Indent >= 0 {
			attribute := tokens[start].Is("@") || s.language == outline.Rust && tokens[start].Is("#")
			if attribute {
				start = i
			} else if !s.continues(tokens[start], tokens[i-1], t) {
				return start, i
			}
		}
		depth += nesting(t)
	}
	return start, len(tokens)
}

// continues reports whether the line that next begins belongs to the statement that first began.
func (s *source) continues(first, previous, next outline.Token) bool {
	return next.Indent > first.Indent || isOneOf(next, ". { else elif except catch finally where") || s.language != outline.Python && isOneOf(previous, "= ,")
}

func nesting(t outline.Token) int {
	switch {
	case t.Kind != outline.Mark:
	case t.Text == "(", t.Text == "[", t.Text == "{":
		return 1
	case t.Text == ")", t.Text == "]", t.Text == "}":
		return -1
	}
	return 0
}

func lastLine(t outline.Token) int { return t.Line + strings.Count(t.Text, "\n") }

func isOneOf(t outline.Token, words string) bool {
	return t.Kind != outline.Text && t.Text != "" && strings.Contains(" "+words+" ", " "+t.Text+" ")
}

func has(tokens []outline.Token, word string) bool { return index(tokens, word) >= 0 }

func index(tokens []outline.Token, words string) int {
	return slices.IndexFunc(tokens, func(t outline.Token) bool { return isOneOf(t, words) })
}

// at is tokens[i], or a token that matches nothing.
func at(tokens []outline.Token, i int) outline.Token {
	if i < 0 || i >= len(tokens) {
		return outline.Token{}
	}
	return tokens[i]
}

// before is the tokens up to the first of some words.
func before(tokens []outline.Token, words string) []outline.Token {
	if i := index(tokens, words); i >= 0 {
		return tokens[:i]
	}
	return tokens
}

func names(tokens []outline.Token) (list []string) {
	for _, t := range tokens {
		if t.Kind == outline.Name && !outline.IsKeyword(t.Text) {
			list = append(list, t.Text)
		}
	}
	return list
}

// freeNames leaves out those that a Go function declares for itself, which hide the package's.
func (s *source) freeNames(tokens []outline.Token) (list []string) {
	if s.language != outline.Go {
		return names(tokens)
	}
	scopes := [][]string{nil}
	for i, t := range tokens {
		switch inner := len(scopes) - 1; {
		case t.Kind == outline.Mark && t.Text == "{":
			scopes = append(scopes, nil)
		case t.Kind == outline.Mark && t.Text == "}":
			scopes = scopes[:max(inner, 1)]
		case inner > 0 && t.Kind == outline.Name && isOneOf(at(tokens, i-1), "type var const"):
			scopes[inner] = append(scopes[inner], t.Text)
		case !slices.ContainsFunc(scopes, func(local []string) bool { return slices.Contains(local, t.Text) }):
			list = append(list, names(tokens[i:i+1])...)
		}
	}
	return list
}

func spell(tokens []outline.Token) string {
	var text strings.Builder
	for _, t := range tokens {
		text.WriteString(t.Text + " ")
	}
	return text.String()
}
