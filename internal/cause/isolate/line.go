package isolate

import (
	"os"
	"strings"
	"unicode/utf8"

	"timemachine/internal/engine/relocate"
	"timemachine/internal/engine/snapshot"
	"timemachine/internal/engine/store"
)

// maxName is the longest name of a file, in bytes.
const maxName = 255

// spelled is a shell line with its paths spelled out, as far as that needs no shell.
type spelled struct {
	text string
	// from and to give, for each byte of text, the part of the line that it came from.
	from, to []int
}

func spell(line, home string) spelled {
	var s spelled
	var text []byte
	for i := 0; i < len(line); {
		rest := line[i:]
		piece, size := rest[:1], 1
		switch {
		case strings.ContainsAny(piece, `"'\`):
			piece = ""
		case strings.HasPrefix(rest, "~/"):
			piece = home
		case strings.HasPrefix(rest, "${HOME}"):
			piece, size = home, len("${HOME}")
		case strings.HasPrefix(rest, "$HOME"):
			piece, size = home, len("$HOME")
		}
		for range len(piece) {
			s.from, s.to = append(s.from, i), append(s.to, i+size)
		}
		text, i = append(text, piece...), i+size
	}
	s.text = string(text)
	return s
}

// moveLine replaces each path to root in a shell line, however it is quoted, cased or linked.
// to must need no quotes, so that it reads the same at any depth of them, as inside sh -c.
func moveLine(line, home, root, to string) string {
	s := spell(line, home)
	var out strings.Builder
	done := 0
	for i := 0; i < len(s.text); i++ {
		if s.text[i] != '/' || s.from[i] < done || strings.HasPrefix(s.text[i:], "//") || !relocate.BeginsPath(s.text[:i]) {
			continue
		}
		size, below := reach(s.text[i:], root)
		if size == 0 || !isPlain(to+below) {
			continue
		}
		start, end := s.from[i], s.to[i+size-1]
		out.WriteString(line[done:start] + to + below + quotesIn(line[start:end]))
		done = end
	}
	return out.String() + line[done:]
}

// reach follows the path at the start of text on disk. It returns how much of
// text leads into root, or 0, and where below root that arrives.
func reach(text, root string) (size int, below string) {
	for size < len(text) && text[size] == '/' {
		name, _, _ := strings.Cut(text[size+1:min(len(text), size+1+maxName)], "/")
		name, _, _ = strings.Cut(name, "\n")
		// A name may hold spaces and signs, so the longest that exists is meant.
		end := size + 1 + len(name)
		for ; end > size; end-- {
			if next, _ := utf8.DecodeRuneInString(text[end:]); !relocate.InName(next) && (end == len(text) || utf8.RuneStart(text[end])) {
				if _, err := os.Lstat(text[:end]); err == nil {
					break
				}
			}
		}
		if end == size || end == size+1 && name != "" {
			break
		}
		size = end
		if path := store.Resolve(text[:size]); snapshot.Within(path, root) && !strings.HasPrefix(text[size:], "/..") {
			return size, path[len(root):]
		}
	}
	return 0, ""
}

// quotesIn keeps the quotes of a part that is replaced, so that the rest of the line stays paired.
func quotesIn(part string) string {
	var kept []byte
	for i := range len(part) {
		if part[i] == '"' || part[i] == '\'' {
			kept = append(kept, part[len(strings.TrimRight(part[:i], `\`)):i+1]...)
		}
	}
	return string(kept)
}

// isPlain reports whether a path means the same with and without quotes.
func isPlain(path string) bool {
	return !strings.ContainsFunc(path, func(r rune) bool { return !relocate.InName(r) && r != '/' })
}
