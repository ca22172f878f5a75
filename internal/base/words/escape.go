package words

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"unicode/utf8"
)

// Escape makes s one harmless line. Control characters, newlines and tabs
// among them, and bytes that are not UTF-8 are shown as Go-style escapes.
func Escape(s string) string { return escape(s, false) }

// EscapeText is Escape for several lines: it keeps newlines and tabs.
func EscapeText(s string) string { return escape(s, true) }

// IsControl reports whether r can move the cursor, start a terminal command
// or reorder the text around it.
func IsControl(r rune) bool {
	switch {
	case r < 0x20, 0x7f <= r && r <= 0x9f:
		return true
	case r == 0x061c, r == 0x200e, r == 0x200f: // direction marks
		return true
	case 0x2028 <= r && r <= 0x202e: // line separators, embeddings and overrides
		return true
	default:
		return 0x2066 <= r && r <= 0x2069 // isolates
	}
}

func escape(s string, keepLayout bool) string {
	var b strings.Builder
	copied := 0
	for i := 0; i < len(s); {
		r, size := utf8.DecodeRuneInString(s[i:])
		invalid := r == utf8.RuneError && size == 1
		layout := keepLayout && (r == '\n' || r == '\t')
		if invalid || IsControl(r) && !layout {
			b.WriteString(s[copied:i])
			switch named := strings.IndexRune("\n\t\r", r); {
			case named >= 0:
				b.WriteString(`\` + "ntr"[named:named+1])
			case size == 1:
				fmt.Fprintf(&b, `\x%02x`, s[i])
			default:
				fmt.Fprintf(&b, `\u%04x`, r)
			}
			copied = i + size
		}
		i += size
	}
	if copied == 0 {
		return s
	}
	b.WriteString(s[copied:])
	return b.String()
}

// Cut keeps at most limit bytes, and splits no character.
func Cut(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	for back := 1; back < utf8.UTFMax && limit > 0 && !utf8.RuneStart(text[limit]); back++ {
		limit--
	}
	return text[:limit]
}

// Shorten cuts a text of over limit bytes between two characters, and marks the cut.
func Shorten(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit], "") + "…"
}

// JSON is json.Marshal that leaves <, > and & as they are, since people and models read it.
func JSON(v any) ([]byte, error) {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(v)
	return bytes.TrimSpace(text.Bytes()), err
}
