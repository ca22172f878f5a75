package main

import (
	"unicode/utf8"

	"timemachine/internal/base/fail"
	"timemachine/internal/engine/patch"
	"timemachine/internal/engine/snapshot"
	"timemachine/internal/git/object"
	"timemachine/internal/session/standing"
	"timemachine/internal/session/timeline"
	"timemachine/internal/ui/cli"
	"timemachine/internal/ui/diffview"
	"timemachine/internal/ui/logview"
)

type showCommand struct {
	Step  string `arg:"" placeholder:"N" complete:"step" help:"A step's number, ID:N for another session's, or - for the step on stdin."`
	Patch bool   `short:"p" help:"Add the diff of what the step changed."`
}

func (*showCommand) Help() string {
	return `Examples:
	tm show 3 --patch                      step 3, with its diff
	tm log --failed | tail -1 | tm show -  the latest failure`
}

func (c *showCommand) Run(env *cli.Env) error {
	name, err := env.Step(c.Step)
	if err != nil {
		return err
	}
	h, err := env.Open()
	if err != nil {
		return err
	}
	point, err := h.Find(name)
	if err != nil {
		return err
	}
	if point.Step == nil || point.Before {
		return fail.Usage("%q names a state of the files, not a step", name).Hint("give a step's number, or compare states with: %s", fail.TM("diff", "A", "B").In(env.Session))
	}
	shown := []timeline.Step{*point.Step}
	if err := standing.Fill(h.Store, shown); err != nil {
		return err
	}
	step, db := &shown[0], h.Store.DB
	if err := logview.Complete(db, step); err != nil {
		env.Warnf("not every path is listed: %v", err)
	}
	var changes []snapshot.Change
	if c.Patch {
		if changes, err = logview.Changes(db, step); err == nil {
			changes, err = patch.FindRenames(db, changes)
		}
		if err != nil {
			return fail.New("%w", err).Hint("leave out --patch to see the rest")
		}
	}
	if env.JSON {
		return printRecord(env, db, step, changes)
	}
	env.Page()
	printLines(env, logview.Detail(step, logview.Style{Paint: env.Paint, Columns: env.FitWidth(), Head: h.Store.Head()}))
	if len(changes) == 0 {
		return nil
	}
	env.Printf("\n")
	if env.Tree || env.Terminal || env.Color == "always" {
		return diffview.Patch(env.Out, env.Paint, db, changes)
	}
	// In a pipe the bytes are exact, so that git apply takes them.
	return patch.Write(env.Out, db, changes, patch.Options{Binary: true})
}

func printRecord(env *cli.Env, db *object.DB, step *timeline.Step, changes []snapshot.Change) error {
	text, err := patch.Text(db, changes)
	if err != nil {
		return err
	}
	record := struct {
		*timeline.Step
		Patch string `json:"patch,omitempty"`
		Exact []byte `json:"patch_b64,omitempty"` // when Patch is not UTF-8
	}{Step: step, Patch: text}
	if !utf8.ValidString(record.Patch) {
		record.Exact = []byte(record.Patch)
	}
	return env.PrintJSON(record)
}
