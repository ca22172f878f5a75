package main

import (
	"cmp"
	"context"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"timemachine/internal/agent/agents"
	"timemachine/internal/base/fail"
	"timemachine/internal/base/words"
	"timemachine/internal/session/history"
	"timemachine/internal/ui/cli"
	"timemachine/internal/undo/chronos"
)

const usage = `Actions:

  chronos [list] [--limit N]              the checkpoints, newest first
  chronos checkpoint [TEXT]               take one
  chronos diff ID                         what that one changed
  chronos diff FROM TO                    what differs between two
  chronos rollback ID|latest [--no-clean] put the files back, at once
  chronos help                            this text

WORKTREE is the files now, and latest is the newest checkpoint that is not a
safety snapshot. A rollback names the safety checkpoint that undoes it.`

type chronosCommand struct {
	Action  string   `arg:"" optional:"" default:"list" complete:"list|checkpoint|diff|rollback|help" help:"list, checkpoint, diff, rollback or help."`
	Words   []string `arg:"" optional:"" placeholder:"WORD" complete:"checkpoint" help:"Checkpoint ids, or a checkpoint's description."`
	Limit   int      `short:"n" placeholder:"N" help:"List at most this many."`
	Message string   `short:"m" placeholder:"TEXT" help:"Say what the checkpoint is for."`
	NoClean bool     `help:"In a rollback, keep the files that were created since."`
}

func (*chronosCommand) Help() string {
	return usage + `

Examples:
	tm chronos checkpoint before the upgrade  take a checkpoint
	tm chronos rollback latest                go back to it`
}

func (c *chronosCommand) check(env *cli.Env) error {
	var problem *fail.Error
	actions := []string{"list", "checkpoint", "diff", "rollback", "help"}
	switch n := len(c.Words); {
	case !slices.Contains(actions, c.Action):
		problem = fail.Usage("chronos has no action %q", c.Action)
		if near := words.Nearest(c.Action, actions); near != "" {
			problem = problem.Hint("did you mean %q?", near)
		}
	case c.Action == "list" && n > 0:
		problem = fail.Usage("list takes no checkpoint")
	case c.Action == "diff" && (n < 1 || n > 2):
		problem = fail.Usage("diff takes one checkpoint or two")
	case c.Action == "rollback" && n != 1:
		problem = fail.Usage("rollback takes one checkpoint, or latest")
	case c.Limit < 0:
		problem = fail.Usage("--limit cannot be negative")
	default:
		return nil
	}
	return problem.Hint("see: %s", typed(env, "help"))
}

// warnIgnored names the flags that belong to another action.
func (c *chronosCommand) warnIgnored(env *cli.Env) {
	for _, flag := range []struct {
		name, action string
		given        bool
	}{{"--limit", "list", c.Limit != 0}, {"--message", "checkpoint", c.Message != ""}, {"--no-clean", "rollback", c.NoClean}} {
		if flag.given && c.Action != flag.action {
			env.Warnf("%s is for %s, and has no effect on %s", flag.name, flag.action, c.Action)
		}
	}
}

// Run gives a failure under --json the shape that the model gets.
func (c *chronosCommand) Run(env *cli.Env) error {
	cause := c.run(env)
	if cause == nil || !env.JSON {
		return cause
	}
	answer, err := failed(cause, env.Spell)
	if err == nil {
		err = env.PrintJSON(answer)
	}
	return cmp.Or(err, cause)
}

func (c *chronosCommand) run(env *cli.Env) error {
	c.Action = strings.ToLower(c.Action)
	if err := c.check(env); err != nil {
		return err
	}
	c.warnIgnored(env)
	switch c.Action {
	case "help":
		if env.JSON {
			return printOK(env, map[string]string{"usage": usage})
		}
		env.Printf("%s\n", strings.ReplaceAll(usage, "  chronos ", "  "+typed(env)+" "))
		return nil
	case "rollback":
		if err := env.RequirePerson(); err != nil {
			return err
		}
	}
	s, root := env.Project()
	st, err := openStore(s, root, c.Action == "checkpoint")
	if err != nil {
		return err
	}
	env.WarnUnfinished(st)
	h, err := chooseSession(env, st, agents.Caller().Session)
	if err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	return c.act(ctx, env, h)
}

func (c *chronosCommand) act(ctx context.Context, env *cli.Env, h *history.History) error {
	v := view{env, h.Store}
	switch c.Action {
	case "checkpoint":
		taken, err := chronos.Take(ctx, h, strings.TrimSpace(c.Message+" "+strings.Join(c.Words, " ")))
		return show(env, taken, err, v.taken)
	case "diff":
		span := chronos.Span{Of: c.Words[0]}
		if len(c.Words) == 2 {
			span = chronos.Span{From: c.Words[0], To: c.Words[1]}
		}
		difference, err := chronos.Diff(ctx, h, span, chronos.Page{})
		return show(env, difference, err, v.difference)
	case "rollback":
		done, err := chronos.Rollback(ctx, h, c.Words[0], !c.NoClean)
		return show(env, done, err, v.rolledBack)
	}
	listing, err := chronos.List(h, c.Limit)
	return show(env, listing, err, v.listing)
}

func show[T any](env *cli.Env, result T, err error, asText func(T)) error {
	if err != nil {
		return err
	}
	if env.JSON {
		return printOK(env, result)
	}
	asText(result)
	return nil
}

func printOK(env *cli.Env, result any) error {
	answer, err := succeeded(result)
	if err != nil {
		return err
	}
	return env.PrintJSON(answer)
}

// typed is a chronos command as the user would type it where they are now.
func typed(env *cli.Env, args ...string) string {
	line := env.Command(append([]string{"chronos"}, args...)...)
	if rest, ok := strings.CutPrefix(line, "/tm chronos"); ok && agents.Caller().Host == "" {
		return "/chronos" + rest
	}
	return line
}
