package main

import (
	"cmp"
	"slices"
	"strings"

	"timemachine/internal/agent/adapter"
	"timemachine/internal/base/shell"
	"timemachine/internal/base/words"
	"timemachine/internal/session/fork"
	"timemachine/internal/session/history"
	"timemachine/internal/session/timeline"
	"timemachine/internal/ui/cli"
	"timemachine/internal/ui/term"
)

// maxRepointedShown bounds the repointed files in the text, of which a virtual environment has dozens.
const maxRepointedShown = 3

type forked struct {
	Dir     string   `json:"dir"`
	Session string   `json:"session"`
	Resume  []string `json:"resume"`
	From    string   `json:"from"`
	// Fresh says that there is no conversation to continue, and Notes why.
	Fresh bool     `json:"fresh,omitempty"`
	Notes []string `json:"notes,omitempty"`

	Top       string          `json:"top,omitempty"`
	Files     int             `json:"files,omitempty"`
	Ignored   int             `json:"ignored,omitempty"`
	Head      string          `json:"head,omitempty"`
	GitBranch string          `json:"git_branch,omitempty"`
	Repointed []string        `json:"repointed,omitempty"`
	Warnings  []timeline.Skip `json:"warnings,omitempty"`
}

func newForked(state *history.State, dir, session string, talk adapter.Forked) forked {
	return forked{Dir: dir, Session: session, Resume: append([]string{}, talk.Resume...), From: state.Name, Fresh: talk.Session == "", Notes: talk.Notes}
}

func (c *forkCommand) show(env *cli.Env, state *history.State, f *fork.Folder, talk adapter.Forked) error {
	slices.Sort(f.Repointed)
	r := newForked(state, f.Root, f.Session, talk)
	r.Files, r.Ignored, r.Repointed, r.Warnings = f.Files, f.Ignored, f.Repointed, f.Notes
	if f.Top != f.Root {
		r.Top = f.Top
	}
	if f.Git != nil {
		r.Head, r.GitBranch = f.Git.Head, f.Git.Branch
	}
	if env.JSON {
		return env.PrintJSON(r)
	}
	row := func(label, text string) { env.Printf("  %-8s %s\n", label, env.Wrap(len("  ignored  "), text)) }
	env.Printf("Forked %s into %s\n", words.Escape(stepName(state)), env.Paint.Bold(words.Escape(f.Root)))
	row("files", words.Count(f.Files, "file")+", as they were then")
	switch {
	case f.Git == nil:
	case r.Head == "":
		row("git", "its own repository, on "+r.GitBranch+", before the first commit")
	default:
		row("git", "its own repository, on "+cmp.Or(r.GitBranch, "no branch")+" at "+r.Head[:8])
	}
	if r.Top != "" {
		row("outside", "the rest of "+r.Top+" is as committed, with no ignored files")
	}
	if c.NoIgnored {
		row("ignored", "left out")
	} else if f.Ignored > 0 {
		row("ignored", words.Count(f.Ignored, "file")+", copied as they are now")
	}
	if n := len(f.Repointed); n > 0 {
		list := strings.Join(f.Repointed[:min(n, maxRepointedShown)], ", ")
		if n > maxRepointedShown {
			list += " and " + words.Count(n-maxRepointedShown, "other")
		}
		row("paths", "now lead to the fork in "+list)
	}
	listSkips(env, "check:", f.Notes)
	goOn(env, f, talk)
	return nil
}

func stepName(state *history.State) string {
	if state.Turn > 0 {
		return state.Name
	}
	return "step " + state.Name
}

// goOn ends with the line to type. f is nil for a fork in place.
func goOn(env *cli.Env, f *fork.Folder, talk adapter.Forked) {
	for _, note := range talk.Notes {
		env.Printf("%s\n", env.Wrap(0, note))
	}
	var commands []string
	if f != nil {
		commands = append(commands, shell.Join([]string{"cd", f.Root}))
	}
	if len(talk.Resume) > 0 {
		commands = append(commands, shell.Join(talk.Resume))
	}
	lead, line := "To continue the conversation", strings.Join(commands, " && ")
	if talk.Session == "" {
		lead = "To start work"
	}
	switch {
	case env.Slash && f == nil && talk.Typed != "":
		lead, line = lead+", type:", talk.Typed
	case env.Slash:
		lead += ", run this in another terminal:"
		// An agent's screen breaks a long line for good, so that a copy of it does not run.
		if f != nil && len(talk.Resume) > 0 && term.Width("  "+line) > env.Columns {
			if short := shortResume(f); short != "" {
				env.Printf("%s\n", env.Paint.Dim("In full, the command is: "+words.Escape(line)))
				line = short
			}
		}
	default:
		lead += ", run:"
	}
	if line != "" {
		env.Printf("\n%s\n  %s\n", lead, words.Escape(line))
	}
}
