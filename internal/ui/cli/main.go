// Package cli is what the programs share on the command line: the global
// flags, parsing, output, and the way an error becomes an exit status.
//
// A program is a kong grammar that embeds Globals, with a field per command:
//
//	var grammar struct {
//		cli.Globals
//		Diff diffCommand `cmd:""`
//	}
//
//	func main() { cli.Main("tm-diff", &grammar) }
package cli

import (
	"errors"
	"os"
	"os/signal"
	"syscall"

	"timemachine/internal/base/fail"
)

// Command is one verb of a grammar. Its summary comes from package verbs, and
// the rest of its help from a method Help() string, in the form that
// grammar.NewCommand reads. The tag "complete" on a field says what a shell
// offers for it; package complete lists the kinds.
type Command interface {
	Run(*Env) error
}

// RestTaker is a Command that wants the words after "--" in Env.Rest. For any
// other, they are ordinary positional arguments.
type RestTaker interface {
	// TakesRest names those words for the usage line.
	TakesRest() string
}

// RestPaths is the usage of a RestTaker that takes paths.
const RestPaths = "[-- PATH...]"

// Main runs the command that the arguments name, or else the grammar's first,
// and exits. The grammar is a pointer to a struct that embeds Globals.
func Main(program string, grammar any) {
	// A closed pipe must fail the write, not kill a command halfway through its
	// work. Unlike ignoring the signal, catching it is not passed on to children.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)

	env := newEnv()
	command, err := parse(program, grammar, os.Args[1:], env)
	if err == nil && command != nil {
		err = command.Run(env)
	}
	os.Exit(env.finish(err))
}

// finish ends the output, reports err, and returns the exit status.
func (e *Env) finish(err error) int {
	e.Flush()
	if e.JSON && !e.sink.used && err != nil && !fail.Silent(err) {
		_ = e.PrintJSON(struct { // a failed write is kept in e.sink.err
			Error string   `json:"error"`
			Hints []string `json:"hints"`
		}{err.Error(), append([]string{}, fail.Hints(err, e.Spell)...)})
		e.Flush()
	}
	e.waitForPager()

	switch lost := e.sink.err; {
	case errors.Is(err, syscall.EPIPE) && (errors.Is(err, lost) || isAboutStdout(err)):
		err = nil // the reader has seen all it wants
	case lost != nil && err == nil && !errors.Is(lost, syscall.EPIPE):
		err = fail.New("the output is incomplete: %w", lost)
	}
	if err != nil && !fail.Silent(err) {
		e.Warnf("%s", err)
		for _, hint := range fail.Hints(err, e.Spell) {
			e.Warnf("hint: %s", hint)
		}
	}
	return fail.Code(err)
}

// isAboutStdout recognises the failure of a command that writes past Env.Out.
func isAboutStdout(err error) bool {
	failed, ok := errors.AsType[*os.PathError](err)
	return ok && failed.Path == os.Stdout.Name()
}
