package outline

import "strings"

// Kind is a class of token.
type Kind uint8

// The kinds. Comments and spacing make no tokens.
const (
	Mark Kind = iota
	Name
	Number
	// Text is a string without its quotes, or a regular expression.
	Text
)

// Token is one word, literal or punctuation mark.
type Token struct {
	Text string
	// Line counts from 1.
	Line int
	// Indent is the column of the first token on a line, and -1 for the others.
	Indent int32
	Kind   Kind
}

// Is reports whether the token is that word or mark, and not a string that spells it.
func (t Token) Is(text string) bool { return t.Kind != Text && t.Text == text }

// maxPattern bounds the search for the end of a regular expression, which may not be one.
const maxPattern = 1000

type lexer struct {
	language Language
	tokens   []Token
}

func tokenize(language Language, src string) []Token {
	src = strings.TrimPrefix(src, "\ufeff")
	l := lexer{language, make([]Token, 0, len(src)/5)}
	line, lineStart, fresh := 1, 0, true
	for i := 0; i < len(src); {
		switch src[i] {
		case '\n':
			line, lineStart, fresh = line+1, i+1, true
			fallthrough
		case ' ', '\t', '\r':
			i++
			continue
		}
		rest := src[i:]
		size := l.comment(rest)
		if size == 0 {
			t := Token{Line: line, Indent: -1}
			if t.Kind, t.Text, size = l.next(rest); fresh {
				t.Indent, fresh = int32(i-lineStart), false
			}
			l.tokens = append(l.tokens, t)
		}
		line += strings.Count(rest[:size], "\n")
		i += size
	}
	return l.tokens
}

// upTo is where end next occurs in s from an offset on, or the length of s.
func upTo(s string, from int, end string) int {
	if i := strings.Index(s[from:], end); i >= 0 {
		return from + i
	}
	return len(s)
}

// comment returns the length of the comment that s begins with.
func (l *lexer) comment(s string) int {
	switch l.language {
	case Data, Prose:
	case Python, Script, Config:
		if s[0] == '#' {
			return upTo(s, 0, "\n")
		}
		for _, quotes := range []string{`"""`, `'''`} {
			if l.language == Python && strings.HasPrefix(s, quotes) && (len(l.tokens) == 0 || l.last().Is(":")) {
				return min(len(s), upTo(s, 3, quotes)+3)
			}
		}
	default:
		if strings.HasPrefix(s, "//") && !strings.HasPrefix(s, "//go:") {
			return upTo(s, 0, "\n")
		}
		if strings.HasPrefix(s, "/*") {
			return min(len(s), upTo(s, 2, "*/")+2)
		}
	}
	return 0
}

func (l *lexer) last() Token { return at(l.tokens, len(l.tokens)-1) }

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

func inName(c byte) bool {
	return 'a' <= c|0x20 && c|0x20 <= 'z' || c == '_' || c >= 0x80 || isDigit(c)
}

func (l *lexer) next(s string) (kind Kind, text string, size int) {
	switch c := s[0]; {
	case isDigit(c):
		for size < len(s) && (inName(s[size]) || s[size] == '.' && size+1 < len(s) && isDigit(s[size+1])) {
			size++
		}
		return Number, s[:size], size
	case inName(c):
		for size < len(s) && inName(s[size]) {
			size++
		}
		return Name, s[:size], size
	case l.language == Python && (strings.HasPrefix(s, `"""`) || strings.HasPrefix(s, `'''`)):
		end := upTo(s, 3, s[:3])
		return Text, s[3:end], min(len(s), end+3)
	case c == '`' && (l.language == Go || l.language == JavaScript):
		end := upTo(s, 1, "`")
		for l.language == JavaScript && end < len(s) && s[end-1] == '\\' && s[end-2] != '\\' {
			end = upTo(s, end+1, "`")
		}
		return Text, s[1:end], min(len(s), end+1)
	case c == '\'' && l.language == Rust && len(s) > 2 && s[1] != '\\' && s[2] != '\'': // a lifetime
	case c == '"', c == '\'':
		if end := closing(s); end > 0 {
			return Text, s[1:end], end + 1
		}
	case c == '/' && l.language == JavaScript && (l.last().Is("return") || l.last().Kind == Mark && !strings.ContainsAny(l.last().Text, ")]<")):
		if end := closing(s[:min(len(s), maxPattern)]); end > 0 {
			return Text, s[:end+1], end + 1
		}
	case c == '\\' && len(s) > 1 && s[1] > ' ':
		// Passing over escaped quotes keeps a line of them from being searched once for each.
		return Mark, s[:2], 2
	}
	return Mark, s[:1], 1
}

// closing finds the mark that s begins with again on the same line, or returns 0.
func closing(s string) int {
	class := false
	for i := 1; i < len(s) && s[i] != '\n'; i++ {
		switch c := s[i]; {
		case c == '\\':
			i++
		case s[0] == '/' && (c == '[' || c == ']'):
			class = c == '['
		case c == s[0] && !class:
			return i
		}
	}
	return 0
}

// Words splits free text into its names and numbers.
func Words(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r < 0x80 && !inName(byte(r)) })
}
