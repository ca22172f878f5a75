// Package fail makes errors that carry an exit status and say what to do next.
package fail

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// The exit statuses that every program shares.
const (
	CodeFailed  = 1 // failed, or nothing found
	CodeUsage   = 2 // the command line is wrong
	CodeRefused = 3 // refused for safety, with nothing touched
)

// Error is an error with an exit status and hint lines.
type Error struct {
	err    error
	code   int
	hint   *hint
	silent bool
}

type hint struct {
	format string
	args   []any
}

func (h *hint) text(spell Speller) string {
	args := slices.Clone(h.args)
	for i, arg := range args {
		if command, ok := arg.(Command); ok {
			args[i] = spell(command)
		}
	}
	return fmt.Sprintf(h.format, args...)
}

// New reports a plain failure. As in fmt.Errorf, %w wraps a cause.
func New(format string, a ...any) *Error {
	return &Error{err: fmt.Errorf(format, a...), code: CodeFailed}
}

// Usage reports a wrong command line.
func Usage(format string, a ...any) *Error {
	return &Error{err: fmt.Errorf(format, a...), code: CodeUsage}
}

// Refused reports that nothing was touched because going on was not safe.
func Refused(format string, a ...any) *Error {
	return &Error{err: fmt.Errorf(format, a...), code: CodeRefused}
}

// Status ends a program with the given exit status and no message.
// It is nil for status 0.
func Status(code int) error {
	if code == 0 {
		return nil
	}
	return &Error{err: fmt.Errorf("exit status %d", code), code: code, silent: true}
}

func (e *Error) Error() string { return e.err.Error() }

func (e *Error) Unwrap() error { return e.err }

// Hint returns a copy of e with one more hint line. The copy still matches e
// in errors.Is, so a shared error value can be given hints. A tm command goes
// in as a Command, for %s, and is never spelled out in the format.
func (e *Error) Hint(format string, a ...any) *Error {
	if false {
		_ = fmt.Sprintf(format, a...) // so that go vet checks the callers
	}
	return &Error{err: e, code: e.code, hint: &hint{format, a}, silent: e.silent}
}

// Code is the exit status for err: 0 for nil, that of the outermost Error in
// it, and otherwise CodeFailed.
func Code(err error) int {
	if err == nil {
		return 0
	}
	if e, ok := errors.AsType[*Error](err); ok {
		return e.code
	}
	return CodeFailed
}

// Silent reports whether err came from Status and so has nothing to say.
func Silent(err error) bool {
	e, ok := errors.AsType[*Error](err)
	return ok && e.silent
}

// Hints lists the hints of err and of all that it wraps, in the order they
// were added, without repeats.
func Hints(err error, spell Speller) []string {
	return appendHints(nil, err, spell)
}

func appendHints(hints []string, err error, spell Speller) []string {
	switch e := err.(type) { //nolint:errorlint // this is the walk that errors.As would cut short
	case *Error:
		hints = appendHints(hints, e.err, spell)
		if e.hint == nil {
			break
		}
		if text := e.hint.text(spell); !slices.Contains(hints, text) {
			hints = append(hints, text)
		}
	case interface{ Unwrap() error }:
		hints = appendHints(hints, e.Unwrap(), spell)
	case interface{ Unwrap() []error }:
		for _, cause := range e.Unwrap() {
			hints = appendHints(hints, cause, spell)
		}
	}
	return hints
}

// Command is a tm command that a hint offers. How it is typed depends on where
// the user is, which only a program knows, so it stays in words until it is shown.
type Command struct {
	// Words follow "tm".
	Words []string
	// Dir is the project, if it is not the one at hand.
	Dir string
	// Session is the session that the command must reach, if that matters.
	Session string
	// Shell says that it is part of a pipeline, which /tm cannot run.
	Shell bool
}

// Speller writes a command as the user would type it.
type Speller func(Command) string

// TM makes a command to give to Hint as an argument.
func TM(words ...string) Command { return Command{Words: words} }

// String gives the words alone, unquoted.
func (c Command) String() string { return strings.Join(c.Words, " ") }

// In returns the command for one session.
func (c Command) In(session string) Command {
	c.Session = session
	return c
}

// Piped returns the command as part of a pipeline.
func (c Command) Piped() Command {
	c.Shell = true
	return c
}
