package isolate

import (
	"path/filepath"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"timemachine/internal/base/disk"
	"timemachine/internal/engine/snapshot"
	"timemachine/internal/engine/store"
)

// replacePath replaces from where it is a whole path or begins one: /src/app is
// neither in /src/app2 nor in /usr/src/app.
func replacePath(s, from, to string) string {
	var out strings.Builder
	for at := 0; ; {
		i := strings.Index(s[at:], from)
		if i < 0 {
			return out.String() + s[at:]
		}
		start, end := at+i, at+i+len(from)
		out.WriteString(s[at:start])
		after, _ := utf8.DecodeRuneInString(s[end:])
		if !inName(after) && beginsPath(s[:start]) {
			out.WriteString(to)
		} else {
			out.WriteString(from)
		}
		at = end
	}
}

// beginsPath reports whether a path can begin after this text. An option may stand right before one, as in -I/src/app.
func beginsPath(before string) bool {
	word := before[len(strings.TrimRightFunc(before, func(r rune) bool { return inName(r) || r == '/' })):]
	return strings.Trim(word, "/") == "" || strings.HasPrefix(word, "-") && !strings.Contains(word, "/")
}

func inName(r rune) bool {
	return unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune("._-", r)
}

// absolutePaths lists the words of s that look like one.
func absolutePaths(s string) []string {
	words := strings.FieldsFunc(s, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune("\"'`=:;,&|<>(){}!", r) })
	return slices.DeleteFunc(words, func(word string) bool { return !filepath.IsAbs(word) })
}

// names reports whether s holds a path at or below root, by any spelling.
func names(s, root string) bool {
	fold := func(text string) string { return strings.ToLower(norm.NFD.String(text)) }
	// A path with a space in it is no word, so it is looked for as text.
	return replacePath(s, root, "") != s || replacePath(fold(s), fold(root), "") != fold(s) && disk.Folding(root) != nil ||
		slices.ContainsFunc(absolutePaths(s), func(path string) bool { return snapshot.Within(store.Resolve(path), root) })
}
