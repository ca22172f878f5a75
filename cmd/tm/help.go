package main

import (
	"fmt"
	"os"
	"slices"
	"text/tabwriter"

	"timemachine/internal/fail"
	"timemachine/internal/verbs"
	"timemachine/internal/version"
)

const helpFooter = `
A step is N (the files as step N left them), N^ (as it found them), 0 (the
session's baseline) or now (the disk). Paths follow "--".

Flags for every verb:
  -C DIR           Use the project in this folder
  --session ID     Use this session; a unique prefix will do
  --json           Print JSON
  --format FORMAT  auto, tree or plain
  --color WHEN     auto, always or never

Exit status: 0 done, 1 failed or nothing found, 2 usage, 3 refused for safety.
`

func isHelpFlag(arg string) bool { return arg == "--help" || arg == "-h" }

// help lists the verbs, or hands over to the program that can explain one.
func help(line verbs.Line) error {
	topics := slices.DeleteFunc(line.Rest(), isHelpFlag)
	if len(topics) > 1 {
		return fail.Usage("help takes one verb, not %d words", len(topics))
	}
	if len(topics) == 0 {
		return list(verbs.All(), line.Has("--json"))
	}
	verb, err := find(topics[0])
	if err != nil {
		return err
	}
	if line.Has("--json") || verb.Program == verbs.Dispatcher {
		return list([]verbs.Verb{verb}, line.Has("--json"))
	}
	return become(verb, []string{"--help"})
}

func list(all []verbs.Verb, asJSON bool) error {
	if asJSON {
		for _, verb := range all {
			if err := printJSON(verb); err != nil {
				return err
			}
		}
		return nil
	}
	table := tabwriter.NewWriter(os.Stdout, 0, 0, 2, ' ', 0)
	fmt.Fprintf(table, "Time Machine records what a coding agent does as numbered steps, and puts files back.\n\n")
	fmt.Fprintf(table, "Usage: %s [VERB] [FLAGS]\n\n", typedAs())
	for _, verb := range all {
		fmt.Fprintf(table, "  %s %s\t%s\n", verb.Name, verb.Args, verb.Summary)
	}
	fmt.Fprint(table, helpFooter)
	return table.Flush()
}

func printVersion(line verbs.Line) error {
	switch rest := line.Rest(); {
	case slices.ContainsFunc(rest, isHelpFlag):
		return help(verbs.Line{Args: []string{"version"}})
	case len(rest) > 0:
		return fail.Usage("version does not take %q", rest[0])
	case line.Has("--json"):
		return printJSON(map[string]string{"version": version.String()})
	}
	_, err := fmt.Println("tm", version.String())
	return err
}
