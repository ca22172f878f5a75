package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"timemachine/internal/base/fail"
	"timemachine/internal/base/program"
	"timemachine/internal/base/words"
	"timemachine/internal/engine/settings"
	"timemachine/internal/setup/claude"
	"timemachine/internal/setup/doctor"
	"timemachine/internal/setup/install"
	"timemachine/internal/ui/cli"
)

type doctorCommand struct {
	Timeout time.Duration `default:"10s" placeholder:"DURATION" help:"Wait this long for each program that is asked, 10s by default."`
}

func (*doctorCommand) Help() string {
	return `Checks git, the programs, Claude Code, the plugin, its hooks, /tm, each other agent that is set up, the settings, this project's store, the watcher and isolation. It repairs nothing. The exit status is 1 if there is a problem; warnings leave it 0.

Examples:
	tm doctor                     run it in your project
	tm doctor --json | jq -e .ok  for a script`
}

func (c *doctorCommand) Run(env *cli.Env) error {
	if c.Timeout <= 0 {
		return fail.Usage("the timeout %s leaves no time", c.Timeout).Hint("give one such as 30s")
	}
	bin, err := program.Folder()
	if err != nil {
		return err
	}
	s := settings.Load()
	setup := doctor.Setup{Settings: s, Root: env.Root(s), Bin: bin, Patience: c.Timeout, Spell: env.Spell}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	places := connected(install.Beside(bin))
	checks := claude.Examine(ctx, setup, env.Slash, len(places) > 0)
	for _, p := range places {
		checks = append(checks, p.Examine(ctx, setup))
	}
	report := doctor.Examine(ctx, setup, checks...)
	if ctx.Err() != nil {
		return fail.New("the checks were stopped")
	}

	if env.JSON {
		err = env.PrintJSON(report)
	} else {
		for _, check := range report.Checks {
			printCheck(env, check, s.Home)
		}
		env.Printf("\n%s\n", verdict(env, report))
	}
	if err == nil && !report.OK {
		return fail.Status(fail.CodeFailed)
	}
	return err
}

// printCheck puts the first thing that there is to say beside the name, and the rest under it.
func printCheck(env *cli.Env, check doctor.Check, home string) {
	const indent = len("x isolation  ")
	signs := map[doctor.Status]string{doctor.OK: "✓", doctor.Unchecked: "?", doctor.Warning: "!", doctor.Problem: "✗"}
	paint := map[doctor.Status]func(string) string{
		doctor.OK: env.Paint.Green, doctor.Unchecked: env.Paint.Yellow, doctor.Warning: env.Paint.Yellow, doctor.Problem: env.Paint.Red,
	}
	lead := fmt.Sprintf("%s %-9s  ", paint[check.Status](signs[check.Status]), check.Name)
	say := func(text string) {
		env.Printf("%s%s\n", lead, text)
		lead = strings.Repeat(" ", indent)
	}
	if summary := check.Summary; summary != "" {
		if len(home) > 1 {
			summary = strings.ReplaceAll(" "+summary, " "+home+"/", " ~/")[1:]
		}
		say(env.Wrap(indent, summary))
	}
	for _, f := range check.Findings {
		label := string(f.Status) + ":"
		if f.Status == doctor.Unchecked {
			label = "not checked:"
		}
		say(strings.Replace(env.Wrap(indent, label+" "+f.Message), label, paint[f.Status](label), 1))
		for _, hint := range f.Hints {
			say(env.Paint.Dim("→") + " " + env.WrapHint(indent+2, hint))
		}
	}
}

func verdict(env *cli.Env, r *doctor.Report) string {
	text := env.Paint.Green("No problems")
	if !r.OK {
		text = env.Paint.Red(words.Count(r.Problems, "problem"))
	}
	if r.Warnings > 0 {
		text += ", " + words.Count(r.Warnings, "warning")
	}
	if r.Unchecked > 0 {
		text += ", " + words.Count(r.Unchecked, "check") + " not made"
	}
	return text + "."
}
