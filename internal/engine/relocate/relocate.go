// Package relocate points the paths in a copy of a project at that copy.
package relocate

import (
	"path/filepath"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"timemachine/internal/engine/snapshot"
	"timemachine/internal/engine/store"
)

// Move is a project's resolved path and that of its copy.
type Move struct{ From, To string }

// Text moves the paths in s, also those that reach the project through a symlink.
func (m Move) Text(s string) string {
	s = Replace(s, m.From, m.To)
	for _, path := range AbsolutePaths(s) {
		if resolved := store.Resolve(path); snapshot.Within(resolved, m.From) {
			s = Replace(s, path, m.To+resolved[len(m.From):])
		}
	}
	return s
}

// Link returns the target for the copy of the symlink at path. One that leads
// into the project leads into the copy; one that leads out arrives where it did.
func (m Move) Link(path, target string) string {
	if !filepath.IsAbs(target) {
		if filepath.IsLocal(filepath.Join(filepath.Dir(path), target)) {
			return target
		}
		target = filepath.Join(m.From, filepath.Dir(path), target)
	}
	for _, spelling := range []string{target, store.Resolve(target)} {
		if snapshot.Within(spelling, m.From) {
			return m.To + spelling[len(m.From):]
		}
	}
	return target
}

// Replace replaces from where it is a whole path or begins one: /src/app is
// neither in /src/app2 nor in /usr/src/app.
func Replace(s, from, to string) string {
	var out strings.Builder
	for at := 0; ; {
		i := strings.Index(s[at:], from)
		if i < 0 {
			return out.String() + s[at:]
		}
		start, end := at+i, at+i+len(from)
		out.WriteString(s[at:start])
		after, _ := utf8.DecodeRuneInString(s[end:])
		if !InName(after) && BeginsPath(s[:start]) {
			out.WriteString(to)
		} else {
			out.WriteString(from)
		}
		at = end
	}
}

// BeginsPath reports whether a path can begin after this text. An option may stand right before one, as in -I/src/app.
func BeginsPath(before string) bool {
	word := before[len(strings.TrimRightFunc(before, func(r rune) bool { return InName(r) || r == '/' })):]
	return strings.Trim(word, "/") == "" || strings.HasPrefix(word, "-") && !strings.Contains(word, "/")
}

// InName reports whether r can be part of a name in a path that has no quotes.
func InName(r rune) bool {
	return unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune("._-", r)
}

// AbsolutePaths lists the words of s that look like one.
func AbsolutePaths(s string) []string {
	words := strings.FieldsFunc(s, func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune("\"'`=:;,&|<>(){}!", r) })
	return slices.DeleteFunc(words, func(word string) bool { return !filepath.IsAbs(word) })
}
