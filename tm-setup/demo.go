package main

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"timemachine/internal/base/fail"
	"timemachine/internal/base/program"
	"timemachine/internal/base/shell"
	"timemachine/internal/base/words"
	"timemachine/internal/setup/demo"
	"timemachine/internal/ui/cli"
	"timemachine/internal/ui/term"
)

// demoColumns keeps the timeline's columns near the narration on a wide terminal.
const demoColumns = 80

type demoCommand struct {
	Keep bool `help:"Leave the scratch project and its history, to explore them."`
}

func (*demoCommand) Help() string {
	return `A scripted agent edits a project in a temporary folder, and the real programs do the rest. It needs no account and no network, and touches neither your history nor your settings.

Examples:
	tm demo         watch it
	tm demo --keep  and then explore the project`
}

// demonstration is what --json prints.
type demonstration struct {
	Scenes   []demo.Scene `json:"scenes"`
	Reverted int          `json:"reverted"`
	Project  string       `json:"project,omitempty"`
	Launcher string       `json:"launcher,omitempty"`
}

func (c *demoCommand) Run(env *cli.Env) (err error) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	bin, err := program.Folder()
	if err != nil {
		return err
	}
	stage, err := demo.NewStage(bin)
	if err != nil {
		return fail.New("cannot make the demo's project: %w", err).Hint("set TMPDIR to a folder that you can write to")
	}
	var done demonstration
	defer func() {
		if done.Project == "" { // nobody was told where it is
			err = errors.Join(err, stage.Remove())
		}
	}()

	done.Reverted, err = stage.Play(ctx, demo.Screen{
		Columns: min(env.Columns, demoColumns),
		Colour:  env.Paint != term.NewPalette(false),
		Show: func(scene demo.Scene) error {
			if done.Scenes = append(done.Scenes, scene); env.JSON {
				return nil
			}
			return printScene(env, scene, len(done.Scenes) == 1)
		},
	})
	switch {
	case ctx.Err() != nil:
		return fail.New("the demo was stopped")
	case err != nil:
		return fail.New("the demo did not finish: %w", err).Hint("check the set-up with: %s", env.Command("doctor"))
	case c.Keep:
		done.Project, done.Launcher = stage.Project, stage.Launcher()
	}
	if env.JSON {
		return env.PrintJSON(done)
	}
	if c.Keep {
		printKept(env, stage)
	}
	return nil
}

// printScene fails once the reader has gone, which ends the demo early.
func printScene(env *cli.Env, scene demo.Scene, first bool) error {
	if !first {
		env.Printf("\n")
	}
	env.Printf("%s\n%s %s\n%s\n", env.Paint.Cyan("# "+scene.Narration),
		env.Paint.Dim("$"), env.Paint.Bold(scene.Command), strings.TrimRight(scene.Output, "\n"))
	env.Flush()
	_, err := env.Out.Write(nil) // it repeats the error of the flush
	return err
}

func printKept(env *cli.Env, stage *demo.Stage) {
	env.Printf("\n%s\n", env.Paint.Cyan("# The project is kept. In it, ../tm is tm on the demo's own history."))
	for _, line := range []string{
		shell.Join([]string{"cd", stage.Project}),
		"../tm blame money.sh",
		"../tm report -o ../report.html",
		shell.Join([]string{"rm", "-r", stage.Dir}),
	} {
		env.Printf("  %s\n", words.Escape(line))
	}
}
