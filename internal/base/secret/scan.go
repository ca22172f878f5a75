package secret

import (
	"slices"
	"strings"
)

// A scanner makes one pass over a text, word by word. Each rule looks forward
// from a word and calls hide, which also moves the scan past the secret.
type scanner struct {
	text    string
	out     strings.Builder
	copied  int      // text before this is in out
	command *command // the program whose arguments are being read, if it takes a password
	quotes  quotes
}

func (s *scanner) run() string {
	text := s.text
	for i := 0; i < len(text); {
		if !isWord(text[i]) {
			i = s.punctuation(i)
			continue
		}
		end := i + 1
		for end < len(text) && isWord(text[end]) {
			end++
		}
		s.word(i, end)
		i = max(end, s.copied)
	}
	if s.copied == 0 {
		return text
	}
	s.out.WriteString(text[s.copied:])
	return s.out.String()
}

// punctuation steps over a byte that is no part of a word, or over an escape
// whose letters would otherwise join the next word.
func (s *scanner) punctuation(i int) int {
	switch s.text[i] {
	case '\n', ';', '|':
		s.command = nil
	case '&':
		if s.at(i+1) == '&' {
			s.command = nil
		}
	case '\\':
		if s.has(i+1, "\r\n") {
			return i + 3
		}
		if oneOf(s.at(i+1), "nrt\n\\") {
			return i + 2
		}
	case '%':
		if isDigit(s.at(i+1)) && isAlnum(s.at(i+2)) {
			return i + 3
		}
	case '\x1b':
		return max(s.skipColour(i), i+1)
	case '@':
		s.dataSource(i)
	case ':':
		if next := s.at(i + 1); isDigit(next) || next == '*' {
			s.pgpass(i)
		}
	case '<':
		if s.at(i+1) == '<' && s.at(i-1) != '<' && s.at(i+2) != '=' {
			s.hereText(i)
		}
	}
	return i + 1
}

func (s *scanner) word(start, end int) {
	if end-start >= len(pemBegin) && strings.HasSuffix(s.text[start:end], pemBegin) {
		s.pem(end)
		return
	}
	if end-start >= shortestToken {
		if s.tokens(start, end); s.copied > start {
			return
		}
	}
	if s.text[start] == '-' && s.flag(start, end) {
		return
	}
	switch s.at(end) {
	case ':':
		if s.has(end, "://") {
			s.url(end + len("://"))
			return
		}
	case ' ', '\t':
		s.noteCommand(start, end)
	case '\n', '\r':
		if s.at(start-2) == ':' {
			s.namedValue(s.text[start:end], end)
		}
		return
	case '=', '"', '\'', '\\', '>', '[', ']', '\x1b':
	default:
		return
	}
	if !s.assignment(start, end) {
		s.phrase(start, end)
	}
}

// hide replaces text[start:end] by the marker.
func (s *scanner) hide(start, end int) {
	if start < s.copied || start >= end {
		return
	}
	if s.copied == 0 {
		s.out.Grow(len(s.text) + len(Marker))
	}
	s.out.WriteString(s.text[s.copied:start])
	s.out.WriteString(Marker)
	s.copied = end
}

// hideLines hides what each line holds, and keeps indents and line ends.
func (s *scanner) hideLines(start, end int) {
	for line := range strings.Lines(s.text[start:end]) {
		s.hide(s.skipBlanks(start), start+len(strings.TrimRight(line, " \t\r\n")))
		start += len(line)
	}
}

// at gives the byte at i. The text reads as if it stood between two line ends.
func (s *scanner) at(i int) byte {
	if uint(i) < uint(len(s.text)) {
		return s.text[i]
	}
	return '\n'
}

func (s *scanner) has(i int, prefix string) bool {
	return i <= len(s.text) && strings.HasPrefix(s.text[i:], prefix)
}

// peek gives up to n bytes from i.
func (s *scanner) peek(i, n int) string {
	return s.text[min(i, len(s.text)):min(i+n, len(s.text))]
}

// follows reports whether the text before i ends in suffix, in any case.
func (s *scanner) follows(i int, suffix string) bool {
	return i >= len(suffix) && strings.EqualFold(s.text[i-len(suffix):i], suffix)
}

func (s *scanner) skip(i int, class func(byte) bool) int {
	for i < len(s.text) && class(s.text[i]) {
		i++
	}
	return i
}

func (s *scanner) skipBlanks(i int) int { return s.skip(i, isBlank) }

// skipColour steps over terminal colour codes.
func (s *scanner) skipColour(i int) int {
	for n := 0; n < 4 && s.has(i, "\x1b["); n++ {
		i = s.skip(i+2, func(c byte) bool { return isDigit(c) || c == ';' })
		if isLetter(s.at(i)) {
			i++
		}
	}
	return i
}

// endsLine reports whether a line ends at i, in fact or by an escape. An
// escape counts only inside quotes: elsewhere it may be part of a password.
func (s *scanner) endsLine(i int, quote byte) bool {
	c := s.at(i)
	return c == '\n' || c == '\r' || quote != 0 && c == '\\' && oneOf(s.at(i+1), "nr")
}

// quotes follows the quotes that are open on a line. It is brought up to date
// only when asked, and never reads a byte twice.
type quotes struct {
	upTo  int
	open  [4]byte
	depth int
}

// escapedQuote marks \", which pairs with another \" and not with a plain quote.
const escapedQuote = 0x80

// enclosing gives the innermost quote that is open at pos, or 0.
func (s *scanner) enclosing(pos int) byte {
	q := &s.quotes
	if pos > q.upTo {
		if n := strings.LastIndexByte(s.text[q.upTo:pos], '\n'); n >= 0 {
			q.upTo, q.depth = q.upTo+n, 0
		}
	}
	for ; q.upTo < pos; q.upTo++ {
		c := s.text[q.upTo]
		if !isQuote(c) {
			continue
		}
		if s.at(q.upTo-1) == '\\' {
			c |= escapedQuote
		}
		apostrophe := c == '\'' && isLetter(s.at(q.upTo-1)) && isLetter(s.at(q.upTo-2))
		if level := slices.Index(q.open[:q.depth], c); level >= 0 {
			q.depth = level
		} else if q.depth < len(q.open) && !apostrophe {
			q.open[q.depth] = c
			q.depth++
		}
	}
	if q.depth == 0 {
		return 0
	}
	return q.open[q.depth-1] &^ escapedQuote
}
