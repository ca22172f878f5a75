package manual

import (
	"strings"

	"timemachine/internal/ui/verbs"
)

func frontPage(g verbs.Grammar, date string) []byte {
	p := newPage("tm", "Record what a coding agent does, and put files back", date)
	p.heading("SH", "SYNOPSIS")
	p.line(`\fBtm\fR [VERB] [FLAGS]`)
	p.heading("SH", "DESCRIPTION")
	p.paragraph(verbs.Purpose + " Every verb also works as /tm VERB in Claude Code, and has a page of its own, such as tm-restore(1).")
	p.paragraph(verbs.StepNames)
	p.heading("SH", "VERBS")
	for _, group := range verbs.Groups() {
		p.heading("SS", group.Title)
		for _, verb := range group.Verbs {
			p.item(verb.Name, verb.Args, verb.Summary+".")
		}
	}
	p.heading("SH", "OPTIONS")
	p.flags(g.Common)
	p.heading("SH", "ENVIRONMENT")
	p.item("TM_SESSION", "", "The session to use, unless --session names one. Without either, CLAUDE_CODE_SESSION_ID, else the latest with steps.")
	p.item("TM_STORE_DIR", "", "Where history is kept. Every other setting has a variable too: TM_RETENTION_DAYS for retentionDays, and so on.")
	p.item("TM_FORMAT, TM_COLOR", "", "The defaults of --format and --color.")
	p.item("NO_COLOR", "", "Turns colour off, unless --color asks for it.")
	p.item("TM_WIDTH, COLUMNS", "", "The width to fit, in place of the terminal's.")
	p.item("PAGER", "", "Shows long output on a terminal; less by default.")
	p.item("CLAUDE_CONFIG_DIR", "", "Takes the place of ~/.claude.")
	p.heading("SH", "FILES")
	p.item("", "~/.claude/time-machine/config.jsonc", "The settings.")
	p.item("", "~/.claude/time-machine/NAME-HASH/", "One project's history. Its shadow.git is a bare repository that git can read.")
	p.item("", ".tmignore", "In a project: what to leave out of snapshots besides what git ignores, in the same syntax.")
	p.heading("SH", "EXIT STATUS")
	p.paragraph(verbs.ExitStatus)
	p.examples([]verbs.Example{
		{Line: "tm", Note: "the latest steps"},
		{Line: "tm why --prove --yes", Note: "find the step that broke the tests"},
		{Line: "tm revert 12 --yes", Note: "take that step out, and keep the rest"},
	})
	p.seeAlso([]string{"git", "tm-doctor", "tm-log", "tm-restore", "tm-why"})
	return p.Bytes()
}

func verbPage(verb verbs.Verb, command verbs.Command, date string) []byte {
	p := newPage("tm-"+verb.Name, verb.Summary, date)
	p.heading("SH", "SYNOPSIS")
	p.line(`\fBtm %s\fR%s`, verb.Name, escape(strings.TrimPrefix(command.Usage(), "tm "+command.Name)))
	p.heading("SH", "DESCRIPTION")
	p.paragraph(command.Summary + ".")
	for _, paragraph := range command.About {
		p.paragraph(paragraph)
	}
	p.heading("SH", "OPTIONS")
	for _, arg := range command.Args {
		p.item("", arg.Placeholder, arg.Help)
	}
	p.flags(command.Flags)
	p.paragraph("See tm(1) for the flags that every verb takes, the names of steps, the environment and the files.")
	p.heading("SH", "EXIT STATUS")
	p.paragraph("Unless the description says otherwise: " + verbs.ExitStatus)
	p.examples(command.Examples)
	p.seeAlso(related(verb))
	return p.Bytes()
}

// related names tm's own page, and those of the other verbs of a verb's group.
func related(verb verbs.Verb) []string {
	for _, group := range verbs.Groups() {
		names := []string{"tm"}
		for _, other := range group.Verbs {
			if other != verb {
				names = append(names, "tm-"+other.Name)
			}
		}
		if len(names) == len(group.Verbs) {
			return names
		}
	}
	return []string{"tm"}
}
