package verbs

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// Request is the argument that makes a program print its Grammar as JSON. It
// is between the programs of one build, and no promise to anyone else.
const Request = "--describe-grammar"

// Grammar is some verbs, and the flags that they all take.
type Grammar struct {
	Commands []Command
	Common   []Flag
}

// Command is the command line of one verb.
type Command struct {
	Name     string
	Aliases  []string
	Summary  string   // with no full stop
	About    []string // paragraphs; one that begins with a space keeps its layout
	Args     []Arg
	Flags    []Flag
	Rest     string // the usage of the words after "--", if they are not Args
	Examples []Example
}

// Value is a word that the user supplies.
type Value struct {
	Placeholder string // such as PATH
	Help        string
	Complete    string // the "complete" tag: what to offer, if Placeholder does not say
}

// Arg is a positional argument.
type Arg struct {
	Value
	Optional bool
	Repeats  bool
}

// Flag is a flag. It is a switch if it has no Placeholder.
type Flag struct {
	Value
	Name   string // as typed: --limit
	Short  string // as typed: -n
	Hidden bool
}

// Example is a shell line, and what it is for.
type Example struct{ Line, Note string }

// DispatcherGrammar is the grammar of the verbs that tm answers itself.
func DispatcherGrammar() Grammar {
	help := NewCommand("help", "Examples:\ntm help  every verb\ntm help restore  one verb, with its flags")
	help.Args = []Arg{{Value: Value{Placeholder: "VERB", Help: "The verb to explain."}, Optional: true}}
	return Grammar{Commands: []Command{help, NewCommand("version", "Examples:\ntm version\ntm version --json")}}
}

// Ask gets a program's grammar from its copy in the folder bin.
func Ask(bin, program string) (Grammar, error) {
	if program == Dispatcher {
		return DispatcherGrammar(), nil
	}
	path, err := filepath.Abs(filepath.Join(bin, program))
	if err != nil {
		return Grammar{}, err
	}
	var g Grammar
	out, err := exec.Command(path, Request).Output()
	if err == nil {
		err = json.Unmarshal(out, &g)
	}
	if err != nil {
		return Grammar{}, fmt.Errorf("ask %s for its verbs: %w", path, err)
	}
	return g, nil
}

// AskAll gathers every verb from the programs in bin, in the order of help.
func AskAll(bin string) (Grammar, error) {
	var all Grammar
	asked := map[string]Grammar{}
	for _, verb := range All() {
		g, ok := asked[verb.Program]
		if !ok {
			var err error
			if g, err = Ask(bin, verb.Program); err != nil {
				return Grammar{}, err
			}
			asked[verb.Program] = g
		}
		command, ok := g.Find(verb.Name)
		if !ok {
			return Grammar{}, fmt.Errorf("%s in %s has no verb %q, so it is of another version", verb.Program, bin, verb.Name)
		}
		if command.Name == verb.Name {
			all.Commands = append(all.Commands, command)
		}
		if all.Common == nil {
			all.Common = g.Common
		}
	}
	return all, nil
}

// Find returns the command with that name or alias.
func (g Grammar) Find(verb string) (Command, bool) {
	for _, command := range g.Commands {
		if command.Name == verb || slices.Contains(command.Aliases, verb) {
			return command, true
		}
	}
	return Command{}, false
}

// Usage is the command in one line.
func (c Command) Usage() string {
	words := []string{"tm", c.Name}
	for _, arg := range c.Args {
		words = append(words, arg.Usage())
	}
	if len(Shown(c.Flags)) > 0 {
		words = append(words, "[FLAGS]")
	}
	return strings.TrimSpace(strings.Join(append(words, c.Rest), " "))
}

// Usage is the argument as a usage line has it.
func (a Arg) Usage() string {
	word := a.Placeholder
	if a.Repeats {
		word += "..."
	}
	if a.Optional {
		return "[" + word + "]"
	}
	return word
}

// Names is the flag's spellings: "-n, --limit".
func (f Flag) Names() string {
	if f.Short == "" {
		return f.Name
	}
	return f.Short + ", " + f.Name
}

// Usage is the flag's spellings and its value: "-n, --limit N".
func (f Flag) Usage() string { return strings.TrimSpace(f.Names() + " " + f.Placeholder) }

// Kind says what may stand for the value.
func (v Value) Kind() string { return cmp.Or(v.Complete, v.Placeholder) }

// Shown returns the flags that are not hidden.
func Shown(flags []Flag) []Flag {
	return slices.DeleteFunc(slices.Clone(flags), func(f Flag) bool { return f.Hidden })
}

// FindFlag returns the flag with that long or short spelling.
func FindFlag(flags []Flag, spelling string) (Flag, bool) {
	for _, flag := range flags {
		if spelling != "" && (flag.Name == spelling || flag.Short == spelling) {
			return flag, true
		}
	}
	return Flag{}, false
}
