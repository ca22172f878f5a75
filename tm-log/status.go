package main

import (
	"errors"
	"fmt"
	"os"
	"strings"

	"timemachine/internal/cli"
	"timemachine/internal/health"
	"timemachine/internal/settings"
	"timemachine/internal/store"
	"timemachine/internal/term"
	"timemachine/internal/timeline"
)

// maxPaths is how many paths of one kind are named; --json has them all.
const maxPaths = 10

type statusCommand struct {
	Line bool `help:"Answer in one short line, for a status bar or a prompt."`
}

func (*statusCommand) Help() string {
	return `The exit status is 0 whatever the answer.

Examples:
	tm status --line                     for a prompt
	tm status --json | jq -e .protected  for a script`
}

func (c *statusCommand) Run(env *cli.Env) error {
	if c.Line {
		line, err := statusLine(env)
		if err != nil {
			return err
		}
		if env.JSON {
			return env.PrintJSON(map[string]string{"line": line})
		}
		env.Printf("%s\n", line)
		return nil
	}
	s := settings.Load()
	report, err := health.Check(health.Project{
		Settings: s, Root: env.Root(s), Command: env.Command,
		Session: func(st *store.Store) (*timeline.Session, error) {
			h, err := env.History(st)
			if err == nil {
				return h.Session, nil
			}
			if isBlank(env, err) {
				return nil, nil
			}
			return nil, err
		},
	})
	if err != nil {
		return err
	}
	if env.JSON {
		return env.PrintJSON(report)
	}
	printVerdict(env, report)
	printFacts(env, report)
	for _, warning := range report.Warnings {
		env.Printf("\n")
		printFinding(env, env.Paint.Yellow("!"), warning)
	}
	printGaps(env, report)
	return nil
}

// isBlank reports whether err only says that nothing is recorded yet, and not that a named session is missing.
func isBlank(env *cli.Env, err error) bool {
	return errors.Is(err, store.ErrNone) && env.Session == "" && os.Getenv("TM_SESSION") == ""
}

func printVerdict(env *cli.Env, r *health.Report) {
	if !r.Protected {
		env.Printf("%s\n", env.Paint.Red("✗ Not protected"))
		for _, reason := range r.Reasons {
			printFinding(env, " ", reason)
		}
		return
	}
	verdict := env.Paint.Green("✓ Protected")
	if len(r.Skipped)+len(r.Uncovered) > 0 {
		verdict += ", except for the paths below"
	}
	env.Printf("%s\n", verdict)
}

func printFinding(env *cli.Env, sign string, f health.Finding) {
	env.Printf("%s %s\n", sign, term.Escape(f.Message))
	for _, hint := range f.Hints {
		env.Printf("  %s %s\n", env.Paint.Dim("→"), term.Escape(hint))
	}
}

func printFacts(env *cli.Env, r *health.Report) {
	fact := func(name string, parts ...string) {
		env.Printf("%s  %s\n", env.Paint.Dim(fmt.Sprintf("%-8s", name)), term.Escape(strings.Join(parts, " · ")))
	}
	env.Printf("\n")
	fact("project", r.Root)
	if r.Sessions > 0 {
		fact("store", r.Store, term.Count(r.Sessions, "session"))
	} else if r.Store != "" {
		fact("store", r.Store)
	}
	if r.Watcher != nil {
		fact("changes", r.Watcher.String())
	}
	if r.Session == "" {
		return
	}
	switch {
	case r.Live:
		fact("session", r.Session, "live")
	case r.Ended:
		fact("session", r.Session, "ended "+term.Ago(r.Active))
	default:
		fact("session", r.Session, "last active "+term.Ago(r.Active))
	}
	counts := []string{term.Count(r.Steps, "step"), term.Count(r.Turns, "turn"), term.Count(r.Snapshots, "snapshot")}
	if r.Branch != timeline.MainBranch {
		counts = append(counts, "on branch "+r.Branch)
	}
	fact("recorded", counts...)
	if r.Snapshot != "" {
		fact("snapshot", r.Snapshot[:12], fmt.Sprintf("%.1f ms on average", r.SnapshotMS))
	} else if r.Protected {
		fact("snapshot", "due before the first call that can change files")
	}
}

func printGaps(env *cli.Env, r *health.Report) {
	list := func(title string, total int, item func(i int) (path, why string)) {
		if total == 0 {
			return
		}
		env.Printf("\n%s %s\n", env.Paint.Yellow("!"), title)
		for i := range min(total, maxPaths) {
			path, why := item(i)
			env.Printf("  %s %s\n", term.Escape(path), env.Paint.Dim("("+term.Escape(why)+")"))
		}
		if total > maxPaths {
			env.Printf("  and %d more; list them with: %s\n", total-maxPaths, term.Escape(env.Command("status", "--json")))
		}
	}
	list("the latest snapshot skipped "+term.Count(len(r.Skipped), "path"), len(r.Skipped), func(i int) (string, string) {
		return r.Skipped[i].Name(), r.Skipped[i].Reason
	})
	list("recent steps touched "+term.Count(len(r.Uncovered), "path")+" that snapshots do not cover", len(r.Uncovered), func(i int) (string, string) {
		w := r.Uncovered[i]
		return w.Name(), fmt.Sprintf("%s, step %d", w.Reason, w.Step)
	})
}
