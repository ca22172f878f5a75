package complete

import (
	"os"
	"strings"
)

// word is one word of a line that is still being typed.
type word struct {
	raw   string // as typed
	text  string // without its quoting
	quote byte   // the quote that is still open at its end, or 0
}

// split cuts a line into words, the last of which is the one at the cursor and
// may be empty. Unlike a finished line, it may end inside a quote.
func split(line string) []word {
	var words []word
	var text []byte
	var quote byte
	start := 0
	for i := 0; i < len(line); i++ {
		switch c := line[i]; {
		case c == '\\' && quote != '\'':
			if i++; i == len(line) {
				break
			}
			if line[i] == '\n' && start == i-1 {
				start = i + 1
			}
			if quote == '"' && !strings.Contains("\\\"$`\n", line[i:i+1]) {
				text = append(text, c)
			}
			if line[i] != '\n' {
				text = append(text, line[i])
			}
		case quote != 0 && c == quote:
			quote = 0
		case quote == 0 && (c == '\'' || c == '"'):
			quote = c
		case quote == 0 && (c == ' ' || c == '\t' || c == '\n'):
			if i > start {
				words = append(words, word{raw: line[start:i], text: string(text)})
			}
			start, text = i+1, nil
		default:
			text = append(text, c)
		}
	}
	return append(words, word{raw: line[start:], text: string(text), quote: quote})
}

// value is the word as tm would get it, as far as that can be told without
// running anything: with the home folder and exported variables filled in.
func (w word) value() string {
	text := w.text
	if !strings.Contains(w.raw, "'") && !strings.Contains(w.raw, `\$`) {
		text = os.ExpandEnv(text)
	}
	if w.raw == "~" || strings.HasPrefix(w.raw, "~/") {
		text = os.Getenv("HOME") + text[1:]
	}
	return text
}
