package secret

import "strings"

// A binding is a secret-looking name, and the way a value is tied to it.
type binding struct {
	name  string
	start int // of the name
	kind  kind
	style style
	value int // where the value starts
}

type style int

const (
	tight    style = iota // NAME=value
	spaced                // name = value
	colon                 // name: value
	codeOnly              // name := value, f("name", value): only a literal can be a secret
)

// assignment hides the value that follows a secret name, and reports whether
// the word was such a name.
func (s *scanner) assignment(start, end int) bool {
	how, value := s.separator(start, end)
	if value < 0 {
		return false
	}
	b := binding{s.text[start:end], start, kindOf(s.text[start:end]), how, value}
	if b.kind == ordinary {
		return false
	}
	if b.style == colon && s.isLabel(b) {
		return true
	}
	if s.follows(start, "${") && s.has(end, ":") {
		if oneOf(s.at(end+1), "-=") { // ${TOKEN:-fallback}
			inside := func(c byte) bool { return c >= ' ' && c != '}' }
			if ahead := s.peek(end+2, glance); isSecretValue(b.kind, ahead[:span(ahead, inside)]) {
				s.hide(end+2, s.skip(end+2, inside))
			}
		}
		return true
	}
	if b.style != tight {
		b.value = s.skipType(b)
		b.value = s.skipWrap(b.value)
	}
	if !s.quoted(b.kind, b.value) && !s.block(b) {
		s.bare(b)
	}
	return true
}

// separator reads what ties a name to a value, and gives where the value
// starts, or -1.
func (s *scanner) separator(start, end int) (style, int) {
	i, quotedName := end, false
	if c := s.at(i); c != ' ' && c != '=' && c != ':' {
		if quote, _ := s.quoteAt(i); quote >= 0 {
			i, quotedName = quote+1, true
		}
		if s.has(i, "[]") { // char password[] = "x"
			i++
		}
		if s.at(i) == ']' {
			i++
		}
		i = s.skipColour(i)
	}
	at := s.skipBlanks(i)
	next := s.at(at + 1)
	switch c := s.at(at); {
	case c == '=' && next == '>':
		return codeOnly, s.skipBlanks(at + 2)
	case c == '=' && next != '=' && next != '~' && at == end:
		if isBlank(next) && some(s.text[start:end], isLower) {
			return spaced, s.skipBlanks(at + 1)
		}
		return tight, s.skipColour(at + 1)
	case c == '=' && next != '=' && next != '~':
		return spaced, s.skipColour(s.skipBlanks(at + 1))
	case (c == ':' || c == '?') && next == '=':
		if some(s.text[start:end], isLower) {
			return codeOnly, s.skipBlanks(at + 2)
		}
		return spaced, s.skipBlanks(at + 2) // a Makefile's variable
	case c == ':' && next != ':' && (at == i || quotedName || s.startsLine(start)):
		return colon, s.skipColour(s.skipBlanks(s.skipColour(at + 1)))
	case c == ',' && quotedName && s.isSetter(start):
		return codeOnly, s.skipBlanks(at + 1)
	}
	return 0, -1
}

// isSetter reports whether the quoted name at start is the first argument of a
// call like Setenv or Header.Set, whose second is the value.
func (s *scanner) isSetter(start int) bool {
	for _, call := range [...]string{"env(", "set(", "add(", "put(", "header(", "property(", "define(", "setdefault(", "environ.get("} {
		if s.follows(start-1, call) {
			return true
		}
	}
	return false
}

func (s *scanner) startsLine(i int) bool {
	for isBlank(s.at(i - 1)) {
		i--
	}
	return s.at(i-1) == '\n'
}

// isLabel reports whether a word before a colon is a path, a test or a
// variable being read, and so names no value.
func (s *scanner) isLabel(b binding) bool {
	before, after := s.at(b.start-1), b.start+len(b.name)
	switch {
	case isQuote(s.at(after)) || s.at(after) == '\\':
		return s.follows(b.start-1, "? ") // ok ? "token" : "other"
	case before == '/' || before == '$' || s.follows(b.start, "::") || b.name == "PASS":
		return true
	case b.value == after+1 && s.at(b.value) != '"' && b.kind != header && !s.follows(b.start, "${"):
		// With no space it is as likely a place (token:12:) or a pair (secret:name).
		digits := s.skip(b.value, isDigit)
		return !isQuote(before) && !s.startsLine(b.start) || digits > b.value && s.at(digits) == ':'
	}
	return strings.HasPrefix(b.name, "Test") && len(b.name) > 4 && !isLower(b.name[4])
}

// skipType moves past the type in `password: str = "x"`.
func (s *scanner) skipType(b binding) int {
	if b.style != colon {
		return b.value
	}
	ahead := s.peek(b.value, 48)
	n := span(ahead, func(c byte) bool { return isIdent(c) || oneOf(c, "&[]<>|?. ") })
	if n > 0 && strings.HasPrefix(ahead[n-1:], " = ") {
		if quote, _ := s.quoteAt(b.value + n + 2); quote >= 0 {
			return b.value + n + 2
		}
	}
	return b.value
}

// skipWrap moves to a string that a formatter has put on the next line, unless
// that string is itself a key.
func (s *scanner) skipWrap(i int) int {
	ahead := s.peek(i, glance)
	gap := span(ahead, func(c byte) bool { return isBlank(c) || c == '\r' || c == '\n' })
	if gap == len(ahead) || strings.Count(ahead[:gap], "\n") != 1 || !isQuote(ahead[gap]) || s.has(i+gap, `"""`) {
		return i
	}
	if end, closed := s.closingQuote(i+gap+1, i+gap+glance, ahead[gap], 0); closed && s.at(s.skipBlanks(end+1)) == ':' {
		return i
	}
	return i + gap
}

// block hides a YAML block scalar: the lines after "name: |" that are indented
// further than the name.
func (s *scanner) block(b binding) bool {
	if b.style != colon || !oneOf(s.at(b.value), "|>") || b.kind < credential {
		return false
	}
	i := s.skipBlanks(s.skip(b.value+1, func(c byte) bool { return c == '-' || c == '+' }))
	if !s.endsLine(i, 0) {
		return false
	}
	column := b.start - strings.LastIndexByte(s.text[:b.start], '\n') - 1
	end := i
	for line := range strings.Lines(s.text[i:]) {
		if span(line, isBlank) <= column && strings.TrimSpace(line) != "" {
			break
		}
		end += len(line)
	}
	s.hideLines(i, end)
	return true
}
