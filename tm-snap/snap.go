package main

import (
	"context"

	"timemachine/internal/base/words"
	"timemachine/internal/session/ledger"
	"timemachine/internal/session/timeline"
	"timemachine/internal/ui/cli"
)

// maxShown keeps the answer to a screen; tm show has the rest.
const maxShown = 10

type snapCommand struct {
	Message string `short:"m" placeholder:"TEXT" help:"Say what the checkpoint is for."`
}

func (*snapCommand) Help() string {
	return `A checkpoint is a step like any other. It needs no agent, and works when
autoSnapshot is off.

Examples:
	tm snap -m "before the upgrade"`
}

func (c *snapCommand) Run(env *cli.Env) error {
	st, session, err := env.Start()
	if err != nil {
		return err
	}
	defer st.StartDailyCleanup()
	step, err := ledger.Checkpoint(context.Background(), st, session, c.Message)
	if err != nil {
		return err
	}
	if env.JSON {
		return env.PrintJSON(step)
	}
	printCheckpoint(env, step)
	return nil
}

func printCheckpoint(env *cli.Env, step *timeline.Step) {
	changed := "no files"
	if step.FilesTotal > 0 {
		changed = words.Count(step.FilesTotal, "file")
	}
	env.Printf("checkpoint %d in session %s: %s changed\n", step.N, step.Session, changed)
	for _, file := range step.Files[:min(len(step.Files), maxShown)] {
		name := file.Name()
		if file.From != "" {
			name = file.OldName() + " -> " + name
		}
		env.Printf("  %s %s\n", file.Change, words.Escape(name))
	}
	if more := step.FilesTotal - maxShown; more > 0 {
		env.Printf("  and %d more\n", more)
	}
	for _, skip := range step.Skipped[:min(len(step.Skipped), maxShown)] {
		env.Printf("  %s %s (%s)\n", env.Paint.Yellow("skipped"), words.Escape(skip.Name()), words.Escape(skip.Reason))
	}
	if more := step.SkippedTotal - maxShown; more > 0 {
		env.Printf("  and %d more skipped\n", more)
	}
}
