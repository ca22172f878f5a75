package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"regexp"
	"slices"
	"strings"
	"syscall"

	"timemachine/internal/agent/agents"
	"timemachine/internal/base/fail"
	"timemachine/internal/base/words"
	"timemachine/internal/engine/store"
	"timemachine/internal/session/history"
	"timemachine/internal/session/timeline"
	"timemachine/internal/share/parcel"
	"timemachine/internal/share/push"
	"timemachine/internal/share/remote"
	"timemachine/internal/ui/cli"
)

type pushCommand struct {
	Remote   string   `arg:"" help:"One of the project's remotes, a git URL or a .bundle file."`
	Yes      bool     `short:"y" help:"Send it; without this, only show what would leave."`
	Prompts  bool     `help:"Send the prompts too."`
	Output   bool     `help:"Send what commands and searches printed too. It can quote any file."`
	Exclude  []string `sep:"none" placeholder:"PATH" help:"Leave out this file or folder with its other names and copies, or the text of step:N or turn:N. Later pushes remember it."`
	Allow    []string `sep:"none" placeholder:"PATH" help:"Send this file or folder, step:N or turn:N though it seems to hold a secret."`
	Withdraw bool     `help:"Take the session off the remote."`
}

func (*pushCommand) Help() string {
	return `What the remote lacks is scanned for secrets first. No branch list shows a pushed session.

Examples:
	tm push origin                   show what would leave
	tm push origin --prompts --yes   send the session with its prompts
	tm push ../day.bundle --yes      write it to a file
	tm push origin --withdraw --yes  take it back`
}

func (c *pushCommand) Run(env *cli.Env) error {
	if c.Withdraw && (c.Prompts || c.Output || len(c.Exclude)+len(c.Allow) > 0) {
		return fail.Usage("--withdraw sends nothing, so it takes no --prompts, --output, --exclude or --allow").Hint("leave them out")
	}
	// Even a preview reaches the remote with the user's credentials.
	if err := env.RequirePerson(); err != nil {
		return err
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	if session, key, _ := strings.Cut(env.Session, "/"); c.Withdraw && key != "" {
		return c.withdrawForgotten(ctx, env, session, key)
	}
	h, err := env.Open()
	if err != nil {
		return err
	}
	if err := h.FollowWork(nil); err != nil {
		return err
	}
	if err := h.Session.RequireOwn(); err != nil {
		return err
	}
	steps, err := h.Steps(h.Session)
	switch {
	case err != nil:
		return err
	case len(steps) == 0:
		return fail.New("session %s has no steps", h.Session.ID).Hint("choose another: %s", fail.TM("sessions"))
	}
	r, err := openRemote(ctx, env, h.Store, c.Remote, remote.Pushing)
	if err != nil {
		return err
	}
	defer r.Close()
	if c.Withdraw {
		return c.withdraw(ctx, env, r, push.RefOf(h.Session.ID, steps), h.Session.ID)
	}
	return c.send(ctx, env, h, r, steps)
}

func (c *pushCommand) send(ctx context.Context, env *cli.Env, h *history.History, r *remote.Remote, steps []timeline.Step) error {
	st, session := h.Store, h.Session
	now, err := h.Resolve(ctx, history.Now)
	if err != nil {
		return err
	}
	turns, err := session.Turns(0)
	if err != nil {
		return err
	}
	if c.Prompts {
		agents.FillPrompts(session, turns)
		unknown := 0
		for _, turn := range turns {
			if turn.Prompt.Text == "" && turn.Prompt.Len > 0 {
				unknown++
			}
		}
		if unknown > 0 {
			env.Warnf("%s cannot be sent: the text is no longer known here", words.Count(unknown, "prompt"))
		}
	}
	o := push.Options{Prompts: c.Prompts, Output: c.Output, Now: now.Snapshot}
	if o.Exclude, err = pushChoice(env, st, c.Exclude); err != nil {
		return err
	}
	if o.Allow, err = pushChoice(env, st, c.Allow); err != nil {
		return err
	}
	plan, err := push.Prepare(ctx, st, r, steps, turns, o)
	if err != nil {
		return err
	}
	if len(plan.Findings) > 0 {
		err = secretsRefusal(plan.Findings)
	} else if c.Yes {
		if err := plan.Send(ctx, r); err != nil {
			return err
		}
	}
	sent := c.Yes && err == nil && !plan.UpToDate
	switch {
	case env.JSON:
		if err := env.PrintJSON(map[string]any{"remote": r.Name, "sent": sent, "sessions": []*push.Plan{plan}}); err != nil {
			return err
		}
	case plan.UpToDate:
		env.Printf("%s already has all of session %s.\n", words.Escape(r.Name), words.Escape(session.ID))
	default:
		printPushPlan(env, plan, r.Name, sent)
		if !sent && err == nil {
			env.Printf("\nNothing was sent. To send it: %s\n", c.confirmation(env, session.ID))
		}
	}
	return err
}

var textName = regexp.MustCompile(`^(step|turn):(0|[1-9][0-9]*)$`)

func pushChoice(env *cli.Env, st *store.Store, typed []string) (c push.Choice, err error) {
	for _, word := range typed {
		if textName.MatchString(word) {
			c.Texts = append(c.Texts, word)
		} else {
			c.Paths = append(c.Paths, word)
		}
	}
	if c.Paths, err = env.Paths(st, c.Paths); slices.Contains(c.Paths, "") {
		return c, fail.Usage("--exclude and --allow do not take the whole project").Hint("name a file or folder in it")
	}
	return c, err
}

func (c *pushCommand) confirmation(env *cli.Env, session string) string {
	args := []string{"push", c.Remote, "--session", session}
	for _, flag := range []struct {
		name string
		on   bool
	}{{"--prompts", c.Prompts}, {"--output", c.Output}, {"--withdraw", c.Withdraw}} {
		if flag.on {
			args = append(args, flag.name)
		}
	}
	for _, word := range c.Exclude {
		args = append(args, "--exclude="+word)
	}
	for _, word := range c.Allow {
		args = append(args, "--allow="+word)
	}
	return env.Command(append(args, "--yes")...)
}

// withdrawForgotten takes a session by its name on the remote, for one that the store no longer has.
func (c *pushCommand) withdrawForgotten(ctx context.Context, env *cli.Env, session, key string) error {
	st, err := store.Create(env.Project())
	if err != nil {
		return err
	}
	r, err := openRemote(ctx, env, st, c.Remote, remote.Pushing)
	if err != nil {
		return err
	}
	defer r.Close()
	return c.withdraw(ctx, env, r, parcel.Ref(session, key), env.Session)
}

func (c *pushCommand) withdraw(ctx context.Context, env *cli.Env, r *remote.Remote, ref, session string) error {
	refs, err := push.List(ctx, r)
	if err != nil {
		return err
	}
	if len(push.Held(refs, ref)) == 0 {
		return fail.New("%s does not have your session %s", r.Name, session).Hint("see what it has: git ls-remote REMOTE '%s*'", parcel.RefPrefix)
	}
	if c.Yes {
		if err := push.Withdraw(ctx, r, refs, ref); err != nil {
			return err
		}
	}
	switch what := words.Escape(fmt.Sprintf("session %s from %s", session, r.Name)); {
	case env.JSON:
		return env.PrintJSON(map[string]any{"remote": r.Name, "withdrawn": c.Yes, "sessions": []map[string]string{{"session": session, "ref": ref}}})
	case c.Yes:
		env.Printf("Withdrew %s.\nWhoever pulled it still has it, and a server keeps the data until it cleans up.\n", what)
	default:
		env.Printf("Would withdraw %s.\nTo do it: %s\n", what, c.confirmation(env, session))
	}
	return nil
}
