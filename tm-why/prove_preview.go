package main

import (
	"fmt"
	"strings"

	"timemachine/internal/base/words"
	"timemachine/internal/ui/cli"
)

type proofPreview struct {
	Snapshots int      `json:"snapshots"`
	Runs      int      `json:"runs"`
	Carried   []string `json:"carried,omitempty"`
	Notes     []string `json:"notes"`
	Apply     string   `json:"apply"`
}

func (e *experiment) preview(env *cli.Env, apply string) error {
	snapshots, runs, err := e.Estimate()
	if err != nil {
		return err
	}
	if env.JSON {
		r := e.report()
		r.Preview = &proofPreview{snapshots, runs, e.Carry, e.setup.Notes, apply}
		return env.PrintJSON(r)
	}
	if e.answer != nil {
		teller{Answer: e.answer, env: env, st: e.history.Store}.printRuns()
		env.Printf("\n")
	}
	since := e.name(e.Since)
	if e.SinceSession != "" {
		since = fmt.Sprintf("%s:%d", e.SinceSession, e.Since)
	}
	rows := e.described()
	env.Printf("Would run  %s\n", env.Paint.Bold(rows[0][1]))
	for _, row := range rows[1:] {
		env.Printf("%-10s %s\n", row[0], row[1])
	}
	if e.cwd != "" {
		env.Printf("in         %s\n", words.Escape(e.cwd))
	}
	env.Printf("against    %s, from step %s to %s\n", words.Count(snapshots, "snapshot"), words.Escape(since), words.Escape(e.badName))
	say(env, "runs       ", "up to %d to find the step if every state builds, then 3 or more to narrow and confirm it", runs)
	if len(e.Carry) > 0 {
		say(env, "carrying   ", "the check back to earlier states, from %s", strings.Join(e.Carry, ", "))
	}
	env.Printf("isolation  %s\n", e.setup.Mode)
	for _, note := range e.setup.Notes {
		say(env, "  - ", "%s", note)
	}
	env.Printf("\nNothing was run. To run it: %s\n", words.Escape(apply))
	return nil
}
