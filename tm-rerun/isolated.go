package main

import (
	"cmp"
	"context"
	"os/signal"
	"syscall"
	"time"

	"timemachine/internal/base/secret"
	"timemachine/internal/base/words"
	"timemachine/internal/cause/isolate"
	"timemachine/internal/cause/rerun"
	"timemachine/internal/session/history"
	"timemachine/internal/ui/cli"
)

// slashLimit ends a command while /tm can still report it: the host allows ten minutes.
const slashLimit = 9 * time.Minute

func (c *rerunCommand) isolated(env *cli.Env, h *history.History, job *rerun.Job, name string) error {
	if c.Yes {
		if err := mayRun(env, h, name); err != nil {
			return err
		}
	}
	if err := env.ShowFirst(job.Session, job.Line, c.Yes); err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	found, err := h.Resolve(ctx, job.Step.Ref()+"^")
	if err != nil {
		return err
	}
	links, err := env.Paths(h.Store, c.Link)
	if err != nil {
		return err
	}
	options := isolate.Options{Copy: c.Copy, Network: c.Network, Link: links, Timeout: c.Timeout, Shell: job.Call.Shell, Head: cmp.Or(job.Step.HeadBefore, found.Head)}
	if env.Slash && (c.Timeout == 0 || c.Timeout > slashLimit) {
		options.Timeout = slashLimit
	}
	setup, err := isolate.Plan(h.Store, options, job.Line)
	if err != nil {
		return err
	}
	defer setup.Close()
	if !c.Yes {
		return c.preview(env, h, job, setup)
	}
	report, err := job.Isolated(ctx, setup, found.Snapshot, h.Own())
	return show(env, job, report, err)
}

func (c *rerunCommand) preview(env *cli.Env, h *history.History, job *rerun.Job, setup *isolate.Setup) error {
	flags := []string{"--isolated"}
	if c.Copy {
		flags = append(flags, "--copy")
	}
	if c.Network {
		flags = append(flags, "--network")
	}
	for _, path := range c.Link {
		flags = append(flags, "--link", path)
	}
	if c.Timeout != 0 {
		flags = append(flags, "--timeout", c.Timeout.String())
	}
	line, next := secret.Mask(job.Line), again(env, h, job, append(flags, "--yes")...)
	if env.JSON {
		return env.PrintJSON(map[string]any{"of": job.Step.Ref(), "preview": true, "command": line, "mode": setup.Mode, "guarded": setup.Guarded, "notes": setup.Notes, "next": next})
	}
	env.Printf("Would run step %d on the files as it found them, in %s:\n\n  %s\n\nMode: %s\n", job.Step.N, words.Escape(job.Dir()), words.EscapeText(line), setup.Mode)
	for _, note := range setup.Notes {
		env.Printf("  - %s\n", env.Wrap(4, note))
	}
	env.Printf("\nNothing was run. To run it: %s\n", env.Paint.Bold(words.Escape(next)))
	return nil
}
