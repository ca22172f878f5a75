// Command tm is the front door of Time Machine, for the shell and for /tm. It
// finds the program that serves a verb and becomes that program.
package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"regexp"
	"syscall"

	"timemachine/internal/base/fail"
	"timemachine/internal/base/program"
	"timemachine/internal/base/words"
	"timemachine/internal/ui/verbs"
)

func main() {
	// As in the other programs, a closed pipe fails the write and is no error.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	err := run(os.Args[1:])
	if errors.Is(err, syscall.EPIPE) {
		err = nil
	}
	if err != nil && !fail.Silent(err) && verbs.Parse(os.Args[1:]).Has("--json") {
		_ = printJSON(map[string]any{"error": err.Error(), "hints": append([]string{}, fail.Hints(err, spell)...)}) // stderr says it too
	}
	fmt.Fprint(os.Stderr, explain(err))
	os.Exit(fail.Code(err))
}

func run(args []string) error {
	if len(args) > 0 && args[0] == "slash" && !verbs.InSlash() {
		return slash(args[1:])
	}
	if len(args) == 1 && args[0] == "expansion" && !verbs.InSlash() {
		return expansion(os.Stdin)
	}
	line := verbs.Parse(args)
	verb, err := find(line.Verb)
	switch {
	case err != nil:
		return err
	case verb.Name == "help":
		return help(line)
	case verb.Name == "version":
		return printVersion(line)
	}
	return become(verb, line.Args)
}

// explain words an error the way the other programs do.
func explain(err error) string {
	if err == nil || fail.Silent(err) {
		return ""
	}
	text := "tm: " + words.Escape(err.Error()) + "\n"
	for _, hint := range fail.Hints(err, spell) {
		text += "tm: hint: " + words.Escape(hint) + "\n"
	}
	return text
}

// spell knows no project and no session, since the dispatcher opens none.
func spell(c fail.Command) string { return verbs.TypedAs() + " " + c.String() }

// find looks a verb up, and guesses what was meant by a word that is none.
func find(word string) (verbs.Verb, error) {
	if verb, ok := verbs.Find(word); ok {
		return verb, nil
	}
	err := fail.Usage("unknown verb %q", word)
	if regexp.MustCompile(`^(\S+:)?t?\d+\^?$`).MatchString(word) {
		err = err.Hint(`did you mean "%s"?`, fail.TM("show", word))
	} else if near := words.Nearest(word, verbs.Names()); near != "" {
		err = err.Hint(`did you mean "%s"?`, fail.TM(near))
	}
	return verbs.Verb{}, err.Hint(`"%s" lists the verbs`, fail.TM("help"))
}

// become replaces this process with the verb's program, which so gets the
// terminal and the signals, and gives the exit status. It returns only on failure.
func become(verb verbs.Verb, args []string) error {
	path, err := locate(verb.Program)
	if err != nil {
		return err
	}
	err = syscall.Exec(path, append([]string{path, verb.Name}, args...), os.Environ())
	return fail.New("cannot start %s: %w", path, err).Hint(verbs.Reinstall)
}

// locate prefers the program that was installed with this one to one on PATH,
// which may be of another version.
func locate(name string) (string, error) {
	if path, err := program.Sibling(name); err == nil {
		return path, nil
	}
	path, err := exec.LookPath(name)
	if err != nil {
		return "", fail.New("%s is neither beside tm nor on PATH", name).Hint(verbs.Reinstall)
	}
	return path, nil
}

func printJSON(v any) error { return json.NewEncoder(os.Stdout).Encode(v) }
