package main

import (
	"bytes"
	"regexp"
	"strings"

	"timemachine/internal/base/words"
)

const (
	maxDiffLines = 400

	// maxAnswerBytes stays well under the 4 MiB that Claude Code reads from a
	// program, even if every byte has to be escaped.
	maxAnswerBytes = 256 << 10
)

// head keeps the first lines written to it and counts the rest. It never fails
// a write: a restore must not stop because nobody reads its output.
type head struct {
	maxLines int // 0 for any number
	maxBytes int

	kept     []byte
	lines    int  // whole lines in kept
	full     bool // something was left out
	dropped  int  // newlines left out
	unclosed bool // the last byte written was not a newline
}

func (h *head) Write(p []byte) (int, error) {
	for line := range bytes.Lines(p) {
		h.unclosed = line[len(line)-1] != '\n'
		if !h.full {
			room := h.maxBytes - len(h.kept)
			if h.maxLines > 0 && h.lines == h.maxLines {
				room = 0
			}
			h.kept = append(h.kept, line[:min(room, len(line))]...)
			h.full = room < len(line)
		}
		switch {
		case h.unclosed:
		case h.full:
			h.dropped++
		default:
			h.lines++
		}
	}
	return len(p), nil
}

// text is what was kept. A cut falls between lines, unless it is in the first.
func (h *head) text() string {
	if h.full && h.lines > 0 {
		return string(h.kept[:bytes.LastIndexByte(h.kept, '\n')+1])
	}
	return string(h.kept)
}

// linesLeft counts the lines that text lacks, wholly or in part.
func (h *head) linesLeft() int {
	if h.full && h.unclosed {
		return h.dropped + 1
	}
	return h.dropped
}

// harmless escapes whatever in text could command a terminal, except colours if
// they are to be kept, and ends the last line.
func harmless(text string, keepColour bool) string {
	text = strings.ReplaceAll(text, "\r\n", "\n")
	if text != "" && !strings.HasSuffix(text, "\n") {
		text += "\n"
	}
	var safe strings.Builder
	done := 0
	if keepColour {
		for _, at := range regexp.MustCompile("\x1b\\[[0-9;]*m").FindAllStringIndex(text, -1) {
			safe.WriteString(words.EscapeText(text[done:at[0]]))
			safe.WriteString(text[at[0]:at[1]])
			done = at[1]
		}
	}
	safe.WriteString(words.EscapeText(text[done:]))
	return safe.String()
}

// markdown dresses an answer for Claude Code, which draws it as Markdown and
// echoes the command without its arguments. So the question comes first, and
// both are set as code.
func markdown(name, typed, body string) string {
	question := strings.TrimSpace("/" + name + " " + words.Escape(strings.TrimSpace(typed)))
	quote, fence := backticks(question, 1), backticks(body, 3)
	return quote + " " + question + " " + quote + "\n" + fence + "text\n" + body + fence + "\n"
}

// entities undoes in advance what Claude Code's terminal does even to code: it
// decodes &amp; and &lt;, and takes some tags for its own, which would end the answer.
func entities(text string) string {
	return strings.NewReplacer("&", "&amp;", "<", "&lt;").Replace(text)
}

// backticks returns a run of at least n backticks that is longer than any in text.
func backticks(text string, n int) string {
	run := 0
	for _, c := range []byte(text) {
		if run++; c != '`' {
			run = 0
		}
		n = max(n, run+1)
	}
	return strings.Repeat("`", n)
}
