package main

import (
	"context"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"timemachine/internal/base/disk"
	"timemachine/internal/base/fail"
	"timemachine/internal/base/words"
	"timemachine/internal/engine/store"
	"timemachine/internal/session/history"
	"timemachine/internal/share/pull"
	"timemachine/internal/share/remote"
	"timemachine/internal/ui/cli"
)

type pullCommand struct {
	Remote string `arg:"" help:"One of the project's remotes, a git URL or a .bundle file."`
}

func (*pullCommand) Help() string {
	return `No file changes. A pulled session is named pulled-ID, and is used only where you name it.

Examples:
	tm pull origin                 every session there
	tm pull origin --session 1406  only that one
	tm pull review.bundle          from a file`
}

func (c *pullCommand) Run(env *cli.Env) error {
	if err := env.RequirePerson(); err != nil {
		return err
	}
	s, root := env.Project()
	if !disk.IsFolder(root) {
		return fail.New("the project %s is not a folder", root).Hint("check the path after -C")
	}
	st, err := store.Create(s, root)
	if err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	r, err := openRemote(ctx, env, st, c.Remote, remote.Fetching)
	if err != nil {
		return err
	}
	defer r.Close()
	results, err := pull.Sessions(ctx, st, r, env.Session)
	if len(results) == 0 {
		return err
	}
	if !env.JSON {
		printPulled(env, st, results)
	} else if err := env.PrintJSON(map[string]any{"remote": r.Name, "sessions": results}); err != nil {
		return err
	}
	for _, result := range results {
		if result.Status != pull.Refused {
			continue
		}
		if env.Warnf("session %s was refused: %s", result.Original, result.Reason); err == nil {
			err = fail.Refused("nothing of a refused session was kept").Hint("ask its author to leave that out and push again")
		}
	}
	return err
}

func printPulled(env *cli.Env, st *store.Store, results []pull.Result) {
	example := ""
	for _, r := range results {
		if r.Status == pull.Refused {
			continue
		}
		example = history.Brief(st, r.Session)
		facts := []string{words.Count(r.Steps, "step"), words.Count(r.Turns, "turn"), words.Count(r.Prompts, "prompt")}
		if r.Author != "" {
			facts = append(facts, "sent as "+r.Author)
		}
		env.Printf("%-9s  %s  %s\n", r.Status, env.Paint.Bold(example), words.Escape(strings.Join(facts, ", ")))
		if r.Status == pull.Older {
			env.Printf("  the remote has fewer steps than this copy, which stays\n")
		}
		if len(r.Excluded) > 0 {
			env.Printf("  left out by its author: %s\n", words.Escape(words.Shorten(strings.Join(r.Excluded, ", "), 500)))
		}
	}
	if example != "" {
		env.Printf("No file was changed. Read someone else's session with: %s\n", words.Escape(env.Command("log", "--session", example)))
	}
}
