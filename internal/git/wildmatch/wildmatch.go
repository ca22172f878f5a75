// Package wildmatch matches slash-separated paths against git's glob patterns,
// byte by byte and in polynomial time.
package wildmatch

import "strings"

type op uint8

const (
	opByte op = iota // one given byte
	opSet            // "?" or "[…]"
	opStar           // "*": any run of bytes within a name
	opDirs           // "**/": any number of whole folders
	opRest           // a final "**": all that is left
)

type token struct {
	op  op
	b   byte
	set *ByteSet
}

// Pattern is a compiled glob.
type Pattern struct {
	tokens []token
	suffix string // the literal end, which turns most paths away at once
}

// Compile parses glob. It reports false for a malformed one, which in git
// matches nothing. With fold, the paths to match must go through [Fold].
func Compile(glob string, fold bool) (Pattern, bool) {
	tokens := make([]token, 0, len(glob))
	for i := 0; i < len(glob); i++ {
		switch c := glob[i]; c {
		case '\\':
			if i++; i == len(glob) {
				return Pattern{}, false
			}
			tokens = append(tokens, token{b: glob[i]}) // git does not fold an escaped letter
		case '?':
			tokens = append(tokens, token{op: opSet, set: &anyInName})
		case '[':
			set, n := parseSet(glob[i+1:], fold)
			if set == nil {
				return Pattern{}, false
			}
			tokens = append(tokens, token{op: opSet, set: set})
			i += n
		case '*':
			var n int
			tokens, n = appendStars(tokens, glob[i:], i == 0 || glob[i-1] == '/')
			i += n - 1
		default:
			if fold {
				c = lower(c)
			}
			tokens = append(tokens, token{b: c})
		}
	}
	return Pattern{tokens: tokens, suffix: literalSuffix(tokens)}, true
}

// appendStars translates the run of stars that starts glob, and says how many
// bytes it used. Two or more cross folders only when they are a whole name.
func appendStars(tokens []token, glob string, startsName bool) ([]token, int) {
	rest := strings.TrimLeft(glob, "*")
	n := len(glob) - len(rest)
	if n > 1 && startsName {
		switch {
		case rest == "":
			return append(tokens, token{op: opRest}), n
		case rest[0] == '/':
			if len(tokens) == 0 || tokens[len(tokens)-1].op != opDirs {
				tokens = append(tokens, token{op: opDirs})
			}
			return tokens, n + 1
		case strings.HasPrefix(rest, `\/`): // an escaped slash cannot be skipped
			return append(tokens, token{op: opStar}, token{b: '/'}, token{op: opDirs}), n + 2
		}
	}
	return append(tokens, token{op: opStar}), n
}

func literalSuffix(tokens []token) string {
	start := len(tokens)
	for start > 0 && tokens[start-1].op == opByte {
		start--
	}
	var suffix strings.Builder
	for _, t := range tokens[start:] {
		suffix.WriteByte(t.b)
	}
	return suffix.String()
}

// Match reports whether the whole of path matches.
//
// Only the latest "*" and the latest "**/" are ever retried: whatever an earlier
// one could take in addition, the latest can take in its place.
func (p *Pattern) Match(path string) bool {
	if !strings.HasSuffix(path, p.suffix) {
		return false
	}
	type retry struct{ token, at int } // token 0 means none
	var star, dirs retry
	for next, at := 0, 0; ; {
		if next < len(p.tokens) {
			t := &p.tokens[next]
			next++
			switch t.op {
			case opRest:
				return true
			case opStar:
				star = retry{next, at}
				continue
			case opDirs:
				star, dirs = retry{}, retry{next, at}
				continue
			case opByte, opSet:
				if at < len(path) && t.accepts(path[at]) {
					at++
					continue
				}
			}
		} else if at == len(path) {
			return true
		}
		if star.token > 0 && star.at < len(path) && path[star.at] != '/' {
			star.at++
			next, at = star.token, star.at
			continue
		}
		slash := strings.IndexByte(path[dirs.at:], '/')
		if dirs.token == 0 || slash < 0 {
			return false
		}
		dirs.at += slash + 1
		star, next, at = retry{}, dirs.token, dirs.at
	}
}

func (t *token) accepts(c byte) bool {
	if t.op == opSet {
		return t.set.Has(c)
	}
	return t.b == c
}

// Edges returns the bytes with which the last name of a matching path can begin
// and end, so that a caller with many patterns can index them.
func (p *Pattern) Edges() (first, last ByteSet) {
	start := len(p.tokens)
	for start > 0 && p.tokens[start-1].op != opDirs && p.tokens[start-1] != (token{b: '/'}) {
		start--
	}
	if start == len(p.tokens) || p.tokens[len(p.tokens)-1].op == opRest {
		return anyInName, anyInName
	}
	return p.tokens[start].bytes(), p.tokens[len(p.tokens)-1].bytes()
}

func (t *token) bytes() (set ByteSet) {
	switch t.op {
	case opByte:
		set.add(t.b)
		return set
	case opSet:
		return *t.set
	default:
		return anyInName
	}
}

// Fold lowers the ASCII letters of s, which are all that git folds.
func Fold(s string) string {
	for i := range len(s) {
		if lower(s[i]) != s[i] {
			b := []byte(s)
			for j := i; j < len(b); j++ {
				b[j] = lower(b[j])
			}
			return string(b)
		}
	}
	return s
}

func lower(c byte) byte {
	if 'A' <= c && c <= 'Z' {
		return c + 'a' - 'A'
	}
	return c
}
