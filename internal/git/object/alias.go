package object

import (
	"strings"
	"unicode/utf8"
)

// IsGitAlias reports whether some file system takes name for ".git". These are
// the names that `git fsck --strict` refuses in a tree.
func IsGitAlias(name string) bool {
	if isHFSAlias(name) {
		return true
	}
	for more := true; more; {
		var part string
		part, name, more = strings.Cut(name, `\`)
		if isNTFSAlias(part) {
			return true
		}
	}
	return false
}

// NTFS gives .git a short name, drops trailing dots and spaces, and reads what
// follows a colon as a stream of the same file.
func isNTFSAlias(part string) bool {
	for _, stem := range [...]string{".git", "git~1"} {
		if len(part) >= len(stem) && part[0]|0x20 == stem[0] && strings.EqualFold(part[:len(stem)], stem) {
			rest := strings.TrimLeft(part[len(stem):], ". ")
			return rest == "" || rest[0] == ':'
		}
	}
	return false
}

func isHFSAlias(name string) bool {
	for _, want := range ".git\x00" {
		var r rune
		if r, name = nextHFSRune(name); r != want {
			return false
		}
	}
	return true
}

// nextHFSRune folds case and skips what HFS+ ignores. It returns 0 at the end
// and, as git does, at malformed UTF-8.
func nextHFSRune(s string) (rune, string) {
	for {
		r, n := utf8.DecodeRuneInString(s)
		s = s[n:]
		switch {
		case 'A' <= r && r <= 'Z':
			return r | 0x20, s
		case r == utf8.RuneError && n <= 1, r == 0xfffe, r == 0xffff:
			return 0, ""
		case 0x200c <= r && r <= 0x200f, 0x202a <= r && r <= 0x202e, 0x206a <= r && r <= 0x206f, r == 0xfeff:
		default:
			return r, s
		}
	}
}
