package adapter

import (
	"bytes"
	"encoding/json"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"timemachine/internal/session/timeline"
)

// Mover rewrites the paths of one folder as those of another, in a conversation.
type Mover struct {
	from, to string
	// names are the folder's absolute paths, and forms all the ways to write them, the longest first.
	names []string
	forms []form
	seen  map[string]bool
}

type form struct{ old, fresh string }

// NewMover knows the old folder by the given path, by its real one, and by the shell's.
func NewMover(from, to string) *Mover {
	m := &Mover{from: from, to: to, seen: map[string]bool{}}
	if from == to {
		return m
	}
	m.add(from)
	if resolved, err := filepath.EvalSymlinks(from); err == nil {
		m.Also(resolved)
		m.Also(strings.TrimPrefix(resolved, "/private")) // macOS links /tmp and /var there
	}
	m.Also(os.Getenv("PWD"))
	return m
}

// Also learns another name of the old folder, if path leads into it through a symlink.
func (m *Mover) Also(path string) {
	if m.from == m.to || !filepath.IsAbs(path) {
		return
	}
	for path = filepath.Clean(path); !m.seen[path]; path = filepath.Dir(path) {
		m.seen[path] = true
		info, err := os.Stat(path)
		if err != nil || !info.IsDir() {
			continue
		}
		if folder, err := os.Stat(m.from); err == nil && os.SameFile(folder, info) {
			m.add(path)
		}
	}
}

// Names returns the absolute paths by which the old folder is known.
func (m *Mover) Names() []string { return m.names }

func (m *Mover) add(name string) {
	if name == "/" || slices.Contains(m.names, name) {
		return
	}
	m.names = append(m.names, name)
	for _, write := range spellings {
		if old := write(name); !slices.ContainsFunc(m.forms, func(f form) bool { return f.old == old }) {
			m.forms = append(m.forms, form{old, write(m.to)})
		}
	}
	slices.SortStableFunc(m.forms, func(a, b form) int { return len(b.old) - len(a.old) })
}

// spellings are the ways to write a path: plainly, in JSON, in a URL and for a shell.
var spellings = []func(string) string{
	func(path string) string { return path },
	inJSON,
	func(path string) string { return strings.ReplaceAll(inJSON(path), "/", `\/`) },
	func(path string) string { return (&url.URL{Path: path}).EscapedPath() },
	func(path string) string { return strings.ReplaceAll(path, " ", `\ `) },
	func(path string) string {
		if home := os.Getenv("HOME"); len(home) > 1 && strings.HasPrefix(path, home+"/") {
			return "~" + path[len(home):]
		}
		return path
	},
}

func inJSON(text string) string {
	quoted := timeline.EncodeInput(text)
	return string(quoted[1 : len(quoted)-1])
}

// Text rewrites the old folder's path wherever it is a whole path, or the beginning of one.
func (m *Mover) Text(text string) string {
	if !slices.ContainsFunc(m.forms, func(f form) bool { return strings.Contains(text, f.old) }) {
		return text
	}
	// Some agents keep a call's input as JSON inside a string.
	if (text[0] == '{' || text[0] == '[') && json.Valid([]byte(text)) {
		return string(m.JSON([]byte(text)))
	}
	var out strings.Builder
	done := 0
	for i := 0; i < len(text); i++ {
		for _, f := range m.forms {
			if strings.HasPrefix(text[i:], f.old) && beginsPath(text[:i]) && endsName(text[i+len(f.old):]) {
				out.WriteString(text[done:i])
				out.WriteString(f.fresh)
				done = i + len(f.old)
				i = done - 1
				break
			}
		}
	}
	return out.String() + text[done:]
}

// JSON is Text for every string and key in valid JSON. All other bytes stay as they are.
func (m *Mover) JSON(data []byte) []byte {
	if len(m.forms) == 0 {
		return data
	}
	out := make([]byte, 0, len(data))
	for {
		start := bytes.IndexByte(data, '"')
		if start < 0 {
			return append(out, data...)
		}
		end := start + 1
		for ; end < len(data) && data[end] != '"'; end++ {
			if data[end] == '\\' {
				end++
			}
		}
		end = min(end+1, len(data))
		literal, text := data[start:end], ""
		if bytes.ContainsAny(literal, `/\`) && json.Unmarshal(literal, &text) == nil {
			if moved := m.Text(text); moved != text {
				literal = timeline.EncodeInput(moved)
			}
		}
		out, data = append(append(out, data[:start]...), literal...), data[end:]
	}
}

// beginsPath reports whether an absolute path can follow this text. After a name, "$(pwd)" or "*" comes only the rest of one.
func beginsPath(before string) bool {
	last, size := utf8.DecodeLastRuneInString(before)
	rest := before[:len(before)-size]
	switch {
	case before == "" || strings.HasSuffix(before, "file://"):
		return true
	case strings.HasSuffix(rest, `\`): // as in \n
		return strings.ContainsRune(`nrt"`, last)
	case last == 'm' && strings.HasSuffix(strings.TrimRight(rest, "0123456789;"), "\x1b["): // a colour
		return true
	case strings.HasSuffix(rest, " -"): // as in -I/usr/include
		return unicode.IsLetter(last)
	}
	return !inName(last) && !strings.ContainsRune(`/.)}*\`, last)
}

// endsName reports whether this text leaves the name before it whole. A full stop may end a sentence.
func endsName(after string) bool {
	next, _ := utf8.DecodeRuneInString(strings.TrimLeft(after, "."))
	return !inName(next)
}

func inName(r rune) bool {
	return unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark) || strings.ContainsRune("-_+~%", r)
}
