package main

import (
	"slices"
	"unicode/utf8"

	"timemachine/internal/base/fail"
	"timemachine/internal/engine/patch"
	"timemachine/internal/engine/snapshot"
	"timemachine/internal/git/object"
	"timemachine/internal/session/history"
	"timemachine/internal/session/standing"
	"timemachine/internal/session/timeline"
	"timemachine/internal/ui/cli"
	"timemachine/internal/ui/diffview"
	"timemachine/internal/ui/logview"
)

type showCommand struct {
	Step  string `arg:"" placeholder:"N" complete:"step" help:"A step's number, t2 for a turn, ID:N for another session's, or - for the step on stdin."`
	Patch bool   `short:"p" help:"Add the diff of what the step or turn changed."`
}

func (*showCommand) Help() string {
	return `Examples:
	tm show 3 --patch                      step 3, with its diff
	tm show t2                             turn 2: its prompt, steps and files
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
	h.ReachFor(name)
	point, err := h.Find(name)
	if point.Turn > 0 && !point.Before {
		// A turn in which the agent only talked names no state, but can be shown.
		if turn, readErr := logview.ReadTurn(h.Store, point.Session, point.Turn); turn != nil {
			return c.showTurn(env, h, turn)
		} else if readErr != nil {
			return readErr
		}
	}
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
	caption := logview.Captions(point.Session, step.OwnTurn())[step.OwnTurn()]
	if env.JSON {
		return printRecord(env, db, showRecord{Step: step, Prompt: caption.Prompt}, changes)
	}
	env.Page()
	printLines(env, logview.Detail(step, caption, logview.Style{Paint: env.Paint, Columns: env.FitWidth(), Head: h.Store.Head()}))
	return printPatch(env, db, changes)
}

func (c *showCommand) showTurn(env *cli.Env, h *history.History, turn *logview.Turn) error {
	var changes []snapshot.Change
	switch {
	case turn.Unmeasured != nil && c.Patch:
		return fail.New("%w", turn.Unmeasured).Hint("leave out --patch to see the rest")
	case turn.Unmeasured != nil:
		env.Warnf("the lines cannot be counted: %v", turn.Unmeasured)
	case c.Patch:
		changes = turn.Changes
	}
	if env.JSON && len(turn.Steps) == 0 {
		return env.PrintJSON(turn)
	} else if env.JSON {
		// The record is that of the last step, with the changes of them all.
		whole := turn.Steps[len(turn.Steps)-1]
		whole.Files, whole.FilesTotal, whole.Standing = turn.Files, len(turn.Files), turn.Standing
		if i := slices.IndexFunc(turn.Steps, func(s timeline.Step) bool { return s.FilesTotal > 0 }); i >= 0 {
			whole.Before = turn.Steps[i].Before
		}
		return printRecord(env, h.Store.DB, showRecord{Step: &whole, Prompt: turn.Prompt, Steps: turn.Steps, Added: turn.Added, Removed: turn.Removed}, changes)
	}
	env.Page()
	printLines(env, turn.Detail(logview.Style{Paint: env.Paint, Columns: env.FitWidth()}))
	return printPatch(env, h.Store.DB, changes)
}

func printPatch(env *cli.Env, db *object.DB, changes []snapshot.Change) error {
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

// showRecord is what tm show --json prints. Steps, Added and Removed are for a turn.
type showRecord struct {
	*timeline.Step
	Prompt  string          `json:"prompt,omitempty"`
	Steps   []timeline.Step `json:"steps,omitempty"`
	Added   *int            `json:"added,omitempty"`
	Removed *int            `json:"removed,omitempty"`
	Patch   string          `json:"patch,omitempty"`
	Exact   []byte          `json:"patch_b64,omitempty"` // when Patch is not UTF-8
}

func printRecord(env *cli.Env, db *object.DB, record showRecord, changes []snapshot.Change) (err error) {
	if record.Patch, err = patch.Text(db, changes); err != nil {
		return err
	}
	if !utf8.ValidString(record.Patch) {
		record.Exact = []byte(record.Patch)
	}
	return env.PrintJSON(record)
}
