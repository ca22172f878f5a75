// Package complete says what may follow on a tm command line. Each shell's
// script only hands over the line and takes the answer.
package complete

import (
	_ "embed" // the scripts
	"fmt"
	"strings"
	"unicode/utf8"

	"timemachine/internal/ui/term"
)

var (
	//go:embed tm.bash
	bashScript string
	//go:embed tm.zsh
	zshScript string
	//go:embed tm.fish
	fishScript string
)

// Shell is a shell that tm can complete in.
type Shell struct {
	Name   string
	File   string // where the shell looks for the script, from the prefix of an installation
	Script string

	reply func(a *answer, replaced string) []string
}

// Shells lists them.
func Shells() []Shell {
	return []Shell{
		{"bash", "share/bash-completion/completions/tm", bashScript, bashReply},
		{"zsh", "share/zsh/site-functions/_tm", zshScript, zshReply},
		{"fish", "share/fish/vendor_completions.d/tm.fish", fishScript, fishReply},
	}
}

// Reply returns the lines that the shell's script expects for a command line
// that ends at the cursor. Only bash says which end of it will be replaced.
func (s Shell) Reply(source Source, line, replaced string) []string {
	return s.reply(source.answer(line), replaced)
}

// bashReply is the exact text to insert, a choice a line: bash quotes nothing,
// and cuts words at ":" and "=".
func bashReply(a *answer, replaced string) []string {
	a.listCommands()
	a.listPaths()
	current := a.current()
	stays, ok := strings.CutSuffix(current.raw, replaced)
	if !ok {
		return nil
	}
	// What was typed stays as it was typed, so that ~ and $HOME keep their meaning.
	typed := strings.TrimPrefix(trimOpenEscape(current), stays)
	var lines []string
	for _, c := range a.candidates {
		line := typed + quoteBash((a.kept + c.text)[len(current.text):], current.quote)
		if len(a.candidates) == 1 && !c.partial && current.quote == 0 {
			line += " "
		}
		lines = append(lines, line)
	}
	return lines
}

// trimOpenEscape drops a last backslash that escapes nothing yet.
func trimOpenEscape(w word) string {
	if trailing := len(w.raw) - len(strings.TrimRight(w.raw, `\`)); trailing%2 == 1 && w.quote != '\'' {
		return w.raw[:len(w.raw)-1]
	}
	return w.raw
}

// quoteBash makes text literal inside the quote that is open, or outside any.
func quoteBash(text string, quote byte) string {
	switch quote {
	case '\'':
		return strings.ReplaceAll(text, `'`, `'\''`)
	case '"':
		return strings.NewReplacer(`\`, `\\`, `"`, `\"`, `$`, `\$`, "`", "\\`", `!`, `"\!"`).Replace(text)
	}
	var quoted strings.Builder
	for _, r := range text {
		if strings.ContainsRune(" !\"#$&'()*;<>?[\\]`{|}~", r) {
			quoted.WriteByte('\\')
		}
		quoted.WriteRune(r)
	}
	return quoted.String()
}

// zshReply is a line of the answer's kind, the number of characters to keep and
// a detail. Each candidate follows: "=" or, if partial, "+", its text, and how to list it.
func zshReply(a *answer, _ string) []string {
	head := func(kind string, detail any) []string {
		return []string{fmt.Sprintf("%s\t%d\t%v", kind, utf8.RuneCountInString(a.kept), detail)}
	}
	switch {
	case a.command > 0:
		return head("command", a.command)
	case a.folders:
		return head("folders", a.base)
	case a.path:
		return head("files", a.base)
	}
	width, layout := 0, ""
	for _, c := range a.candidates {
		width = max(width, term.Width(c.text))
		if c.note != "" {
			layout = "lines"
		}
	}
	lines := head("words", layout)
	for _, c := range a.candidates {
		mark, shown := "=", c.text
		if c.partial {
			mark = "+"
		}
		if c.note != "" {
			shown += strings.Repeat(" ", width-term.Width(c.text)) + "  -- " + c.note
		}
		lines = append(lines, mark+c.text+"\t"+shown)
	}
	return lines
}

// fishReply is "command" and its line, or "words" and each whole word with its note.
func fishReply(a *answer, _ string) []string {
	if a.command > 0 {
		var raw []string
		for _, w := range a.words[a.command:] {
			raw = append(raw, w.raw)
		}
		return []string{"command", strings.Join(raw, " ")}
	}
	a.listPaths()
	lines := []string{"words"}
	for _, c := range a.candidates {
		lines = append(lines, a.kept+c.text+"\t"+c.note)
	}
	return lines
}
