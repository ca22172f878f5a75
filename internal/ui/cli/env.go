package cli

import (
	"bufio"
	"bytes"
	"cmp"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"timemachine/internal/agent/agents"
	"timemachine/internal/base/fail"
	"timemachine/internal/base/shell"
	"timemachine/internal/base/words"
	"timemachine/internal/ui/term"
	"timemachine/internal/ui/verbs"
)

// Env is what a command is given: the global flags and where to print.
type Env struct {
	Globals

	Out      io.Writer    // stdout or the pager, buffered
	Err      io.Writer    // stderr
	Rest     []string     // the words after "--", for a RestTaker
	Paint    term.Palette // colours for Out
	Tree     bool         // lay out for a person: a terminal, or --format tree
	Columns  int          // the width to fit
	Terminal bool         // stdout is a terminal
	Slash    bool         // run by /tm inside an agent

	buffer *bufio.Writer
	sink   *sink
	pager  *pager

	progress *progress
	// implied is the session that a command reaches without --session, once that is known.
	implied string
}

// sink lies under the buffer, so that the pager can take the place of stdout
// and a failed write is remembered until the program ends.
type sink struct {
	to   io.Writer
	used bool
	err  error
}

func (s *sink) Write(p []byte) (int, error) {
	s.used = true
	n, err := s.to.Write(p)
	if err != nil {
		s.err = err
	}
	return n, err
}

func newEnv() *Env {
	stdout := &sink{to: os.Stdout}
	buffer := bufio.NewWriterSize(stdout, 64<<10)
	return &Env{
		Out:      buffer,
		Err:      os.Stderr,
		Terminal: isTerminal(os.Stdout),
		Slash:    verbs.InSlash(),
		buffer:   buffer,
		sink:     stdout,
	}
}

// Printf writes to Out. It escapes nothing: pass recorded text through
// words.Escape. A failed write is reported when the command ends.
func (e *Env) Printf(format string, a ...any) {
	_, _ = fmt.Fprintf(e.Out, format, a...)
}

// Warnf writes one escaped line, "tm: …", to stderr, after what Out holds.
func (e *Env) Warnf(format string, a ...any) {
	e.Flush()
	message := fmt.Sprintf(strings.TrimSuffix(format, "\n"), a...)
	_, _ = fmt.Fprintf(e.Err, "tm: %s\n", words.Escape(message))
}

// Flush sends on what Out holds. Main does so when the command ends.
func (e *Env) Flush() {
	if e.progress != nil {
		e.progress.erase() // a snapshot that failed has left it
	}
	if e.buffer != nil {
		_ = e.buffer.Flush() // the sink keeps the error
	}
}

// PrintJSON writes v as one line of JSON that is safe to show on a terminal.
func (e *Env) PrintJSON(v any) error {
	line, err := words.JSON(v)
	if err != nil {
		return err
	}
	// The encoder has dealt with C0. Other controls can only be inside strings,
	// and so can invalid bytes from a json.RawMessage, which become U+FFFD here.
	var safe bytes.Buffer
	safe.Grow(len(line) + 1)
	for _, r := range string(line) + "\n" {
		if r >= ' ' && words.IsControl(r) {
			fmt.Fprintf(&safe, `\u%04x`, r)
		} else {
			safe.WriteRune(r)
		}
	}
	_, err = safe.WriteTo(e.Out)
	return err
}

// Command is the line that the user would type, where they are now, to run tm
// with these arguments on the same project.
func (e *Env) Command(args ...string) string { return e.Spell(fail.TM(args...)) }

// Spell is the fail.Speller for where the user is now. It names the session
// only if the command would otherwise reach another.
func (e *Env) Spell(c fail.Command) string {
	words := []string{verbs.TypedAs()}
	if c.Shell {
		words[0] = verbs.Dispatcher
	}
	if dir := cmp.Or(c.Dir, e.Dir); dir != "" {
		words = append(words, "-C", dir)
	}
	if c.Session != "" && c.Session != e.implied {
		c.Words = WithSession(c.Words, c.Session)
	}
	return shell.Join(append(words, c.Words...))
}

// WithSession adds --session to the words of a command, ahead of any "--".
func WithSession(words []string, session string) []string {
	rest := slices.Index(words, "--")
	if rest < 0 {
		rest = len(words)
	}
	return slices.Concat(words[:rest], []string{"--session", session}, words[rest:])
}

// RequirePerson refuses when the command seems to come from the agent rather
// than from a person. It prevents accidents and is no security boundary.
func (e *Env) RequirePerson() error {
	switch {
	case e.Slash && os.Getenv("TM_TYPED") != "1":
		return fail.Refused("only a person may do this, and this /tm command was not typed by one; nothing was changed").
			Hint("type the command yourself at the prompt")
	case !e.Slash && agents.InShell():
		caller := agents.Caller()
		refusal := fail.Refused("only a person may do this, and the command came from inside %s; nothing was changed", caller.Name)
		if caller.Slash == "" {
			return refusal.Hint("type it yourself, as tm in a terminal")
		}
		return refusal.Hint("type it yourself, as %s in %s or as tm in a terminal", caller.Slash, caller.Name)
	}
	return nil
}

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
