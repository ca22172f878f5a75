package main

import (
	"fmt"
	"slices"
	"strings"

	"timemachine/internal/base/fail"
	"timemachine/internal/base/version"
	"timemachine/internal/ui/verbs"
)

const helpFooter = "\n" + verbs.StepNames + `

Flags for every verb:
  -C DIR           Use the project in this folder
  --session ID     Use this session; a unique prefix will do
  --json           Print JSON
  --format FORMAT  auto, tree or plain
  --color WHEN     auto, always or never

Exit status: ` + verbs.ExitStatus + "\n"

func isHelpFlag(arg string) bool { return arg == "--help" || arg == "-h" }

// help lists the verbs, or hands over to the program that can explain one.
func help(line verbs.Line) error {
	topics := slices.DeleteFunc(line.Rest(), isHelpFlag)
	switch {
	case line.Has("--version"):
		return printVersion(line)
	case len(topics) == 0 && len(line.Rest()) > 0: // tm help --help
		topics = []string{"help"}
	case len(topics) > 1:
		return fail.Usage("help takes one verb, not %d words", len(topics))
	case len(topics) == 0 && line.Has("--json"):
		return printVerbs(verbs.All()...)
	case len(topics) == 0:
		return list()
	}
	verb, err := find(topics[0])
	switch {
	case err != nil:
		return err
	case line.Has("--json"):
		return printVerbs(verb)
	case verb.Program == verbs.Dispatcher:
		command, _ := verbs.DispatcherGrammar().Find(verb.Name)
		_, err = fmt.Print(command.Help(nil))
		return err
	}
	return become(verb, []string{"--help"})
}

func printVerbs(all ...verbs.Verb) error {
	for _, verb := range all {
		if err := printJSON(verb); err != nil {
			return err
		}
	}
	return nil
}

func list() error {
	width := 0
	for _, verb := range verbs.All() {
		width = max(width, len(verb.Name+" "+verb.Args))
	}
	var text strings.Builder
	fmt.Fprintf(&text, "%s\n\nUsage: %s [VERB] [FLAGS]\n", verbs.Purpose, verbs.TypedAs())
	for _, group := range verbs.Groups() {
		fmt.Fprintf(&text, "\n%s:\n", group.Title)
		for _, verb := range group.Verbs {
			fmt.Fprintf(&text, "  %-*s  %s\n", width, verb.Name+" "+verb.Args, verb.Summary)
		}
	}
	text.WriteString(helpFooter)
	fmt.Fprintf(&text, "\nFor a verb's flags and examples: %s help VERB\n", verbs.TypedAs())
	_, err := fmt.Print(text.String())
	return err
}

func printVersion(line verbs.Line) error {
	switch rest := line.Rest(); {
	case slices.ContainsFunc(rest, isHelpFlag) && !line.Has("--version"):
		return help(verbs.Line{Args: []string{"version"}})
	case len(rest) > 0 && !line.Has("--version"):
		return fail.Usage("version does not take %q", rest[0])
	case line.Has("--json"):
		return printJSON(map[string]string{"version": version.String()})
	}
	_, err := fmt.Println("tm", version.String())
	return err
}
