package secret

import (
	"encoding/base64"
	"strings"
)

func isLower(c byte) bool  { return c-'a' < 26 }
func isUpper(c byte) bool  { return c-'A' < 26 }
func isDigit(c byte) bool  { return c-'0' < 10 }
func isLetter(c byte) bool { return isLower(c | 0x20) }
func isHex(c byte) bool    { return isDigit(c) || (c|0x20)-'a' < 6 }
func isAlnum(c byte) bool  { return isLetter(c) || isDigit(c) }
func isIdent(c byte) bool  { return isAlnum(c) || c == '_' }
func isSlug(c byte) bool   { return isIdent(c) || c == '-' }
func isBase64(c byte) bool { return isAlnum(c) || c == '+' || c == '/' || c == '=' }
func isBlank(c byte) bool  { return c == ' ' || c == '\t' }
func isQuote(c byte) bool  { return c == '"' || c == '\'' || c == '`' }

// isWord is isSlug or a dot. The scan's inner loop calls it, so it is a bit set.
func isWord(c byte) bool { return wordBytes[c>>6]>>(c&63)&1 != 0 }

var wordBytes = [4]uint64{1<<'-' | 1<<'.' | (1<<10-1)<<'0', (1<<26-1)<<('A'-64) | 1<<('_'-64) | (1<<26-1)<<('a'-64)}

func oneOf(c byte, set string) bool { return strings.IndexByte(set, c) >= 0 }

// span gives the length of text's first run of the class.
func span(text string, class func(byte) bool) int {
	for i := range len(text) {
		if !class(text[i]) {
			return i
		}
	}
	return len(text)
}

func all(text string, class func(byte) bool) bool { return span(text, class) == len(text) }

func some(text string, class func(byte) bool) bool {
	return !all(text, func(c byte) bool { return !class(c) })
}

// firstRun gives the start of the first run of at least n bytes of the class, or -1.
func firstRun(text string, n int, class func(byte) bool) int {
	start := 0
	for i := range len(text) {
		if !class(text[i]) {
			start = i + 1
		} else if i+1-start == n {
			return start
		}
	}
	return -1
}

// looksRandom reports whether text seems generated rather than written. UUIDs
// and the hex of a commit id or a checksum do not count.
func looksRandom(text string) bool {
	if (len(text) == 40 || len(text) == 64) && all(text, isHex) {
		return false
	}
	changes := 0
	for i := 1; i < len(text); i++ {
		if a, b := text[i-1], text[i]; isAlnum(a) && isAlnum(b) && isDigit(a) != isDigit(b) {
			changes++
		}
	}
	return len(text) >= 20 && changes >= 3 && firstRun(text, 13, isAlnum) >= 0 && !strings.ContainsAny(text, " :")
}

// isEncodedLogin reports whether text is "user:password" in base64, as Docker keeps it.
func isEncodedLogin(text string) bool {
	login, err := base64.StdEncoding.DecodeString(text)
	return err == nil && len(text) >= 8 && strings.Contains(string(login), ":") && all(string(login), func(c byte) bool { return ' ' <= c && c <= '~' })
}
