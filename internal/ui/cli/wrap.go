package cli

import (
	"strings"

	"timemachine/internal/base/words"
	"timemachine/internal/ui/term"
)

// minRoom keeps some of a text in sight however narrow the terminal.
const minRoom = 10

// FitWidth is the width that text is fitted to: none in a pipe, where grep wants whole lines.
func (e *Env) FitWidth() int {
	if e.Tree {
		return e.Columns
	}
	return 0
}

// Room is what is left of a line of which used columns are taken.
func (e *Env) Room(used int) int { return max(e.Columns-used, minRoom) }

// Wrap escapes text that starts after used columns and, for a person, goes on
// in the same column where a line is full.
func (e *Env) Wrap(used int, text string) string {
	if text = words.Escape(text); !e.Tree {
		return text
	}
	return term.Hang(text, e.Room(used), used)
}

// WrapHint is Wrap for a sentence that may end in ": COMMAND". The command is
// never broken, so that it can be copied.
func (e *Env) WrapHint(used int, text string) string {
	prose, command, found := strings.Cut(text, ": ")
	switch {
	case !found:
		return e.Wrap(used, text)
	case !e.Tree || term.Width(words.Escape(text)) <= e.Room(used) || !strings.Contains(prose, " "):
		return words.Escape(text)
	}
	return e.Wrap(used, prose+":") + "\n" + strings.Repeat(" ", used+2) + words.Escape(command)
}
