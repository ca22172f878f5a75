package fail

import "strings"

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
