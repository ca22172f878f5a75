package gitrepo

import (
	"iter"
	"strings"
)

// setting is one line of a config file. Section and key are in lower case.
type setting struct {
	section, subsection, key, value string
	bare                            bool // no "=", which means true
}

func (s setting) is(section, key string) bool {
	return s.section == section && s.subsection == "" && s.key == key
}

func (s setting) enabled() bool { return s.bare || isTrue(s.value) }

func isTrue(value string) bool {
	switch strings.ToLower(value) {
	case "false", "no", "off":
		return false
	}
	return strings.Trim(value, "0") != ""
}

const configSpace = " \t\r"

// settings yields the settings of a config file's text. Git refuses to run with
// a malformed line; recording has to go on, so such a line is passed over.
func settings(text string) iter.Seq[setting] {
	return func(yield func(setting) bool) {
		rest := strings.ReplaceAll(strings.TrimPrefix(text, "\ufeff"), "\r\n", "\n")
		var s setting
		for {
			if rest = strings.TrimLeft(rest, configSpace+"\n"); rest == "" {
				return
			}
			if rest[0] == '[' {
				s.section, s.subsection, rest = cutHeader(rest[1:])
				continue
			}
			s.key, rest = cutName(rest)
			rest = strings.TrimLeft(rest, configSpace)
			switch {
			case rest == "" || rest[0] == '\n':
				s.value, s.bare = "", true
			case rest[0] == '=' && s.key != "":
				s.value, rest = cutValue(rest[1:])
				s.bare = false
			default: // a comment, or malformed
				_, rest, _ = strings.Cut(rest, "\n")
				continue
			}
			if !yield(s) {
				return
			}
		}
	}
}

func cutName(text string) (name, rest string) {
	end := strings.IndexFunc(text, func(c rune) bool {
		return (c < 'a' || c > 'z') && (c < 'A' || c > 'Z') && (c < '0' || c > '9') && c != '-' && c != '.'
	})
	if end < 0 {
		end = len(text)
	}
	return strings.ToLower(text[:end]), text[end:]
}

// cutHeader reads `section]` or `section "subsection"]`.
func cutHeader(text string) (section, subsection, rest string) {
	section, rest = cutName(text)
	if quoted, ok := strings.CutPrefix(strings.TrimLeft(rest, configSpace), `"`); ok {
		var sub []byte
		i := 0
		for ; i < len(quoted) && quoted[i] != '"' && quoted[i] != '\n'; i++ {
			if quoted[i] == '\\' && i+1 < len(quoted) {
				i++
			}
			sub = append(sub, quoted[i])
		}
		subsection, rest = string(sub), strings.TrimPrefix(quoted[i:], `"`)
	}
	rest, closed := strings.CutPrefix(rest, "]")
	if !closed {
		return "", "", rest
	}
	return section, subsection, rest
}

// cutValue reads a value up to its comment or the end of its line.
func cutValue(text string) (value, rest string) {
	out := make([]byte, 0, 128)
	kept := 0 // the length of out without unquoted space at its end
	quoted := false
	i := 0
	for ; i < len(text) && text[i] != '\n'; i++ {
		switch c := text[i]; {
		case !quoted && (c == '#' || c == ';'):
			return string(out[:kept]), text[i:]
		case !quoted && strings.IndexByte(configSpace, c) >= 0:
			if len(out) > 0 {
				out = append(out, c)
			}
			continue
		case c == '"':
			quoted = !quoted
		case c == '\\' && i+1 < len(text):
			i++
			if escape := strings.IndexByte("ntb", text[i]); escape >= 0 {
				out = append(out, "\n\t\b"[escape])
			} else if text[i] != '\n' {
				out = append(out, text[i])
			}
		default:
			out = append(out, c)
		}
		kept = len(out)
	}
	return string(out[:kept]), text[i:]
}
