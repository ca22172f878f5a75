package main

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"timemachine/internal/base/disk"
	"timemachine/internal/base/fail"
	"timemachine/internal/base/words"
	"timemachine/internal/session/history"
	"timemachine/internal/session/timeline"
	"timemachine/internal/ui/cli"
	"timemachine/internal/ui/term"
	"timemachine/internal/undo/plan"
	"timemachine/internal/undo/restore"
)

type branchCommand struct {
	Step    string   `arg:"" optional:"" placeholder:"N" complete:"step,before,turn" help:"The step to begin from; without it, list the branches."`
	Name    *string  `arg:"" optional:"" placeholder:"NAME" help:"The new branch's name; from-N by default."`
	Switch  string   `placeholder:"NAME" complete:"branch" help:"Go on with this branch, from its last step."`
	Yes     bool     `short:"y" help:"Change the files; without it, only show what would change."`
	NoClean bool     `help:"Keep the files that were created since."`
	Exclude []string `placeholder:"PATH" sep:"none" help:"Leave this file or folder as it is; may be repeated."`
	// ForFork says that the user typed tm fork --here, which is then the command to offer.
	ForFork bool `hidden:""`
}

func (*branchCommand) Help() string {
	return `The old branch keeps its steps, and any edits that were not yet recorded.

Examples:
	tm branch                      list the branches
	tm branch 3 try-cache --yes    restore step 3, and go on as try-cache
	tm branch --switch main --yes  go back to the files that main ended with`
}

func (c *branchCommand) check(env *cli.Env) error {
	switch {
	case c.Switch != "" && c.Step != "":
		return fail.Usage("--switch takes no step").Hint("it goes on from that branch's last one")
	case c.Switch == "" && c.Step == "" && (c.Yes || c.NoClean || len(c.Exclude) > 0):
		return fail.Usage("name the step to begin from, or use --switch NAME").Hint("list the steps with: %s", fail.TM("log").In(env.Session))
	case c.Name != nil && slices.Contains(os.Args, "--") && disk.Exists(*c.Name):
		// It would otherwise name the branch, and every file would change.
		return fail.Usage("a branch takes all the files, so it takes no paths").Hint("for some paths, see: %s", fail.TM("restore", c.Step, "--", *c.Name).In(env.Session))
	case c.Name != nil:
		return history.CheckBranchName(*c.Name)
	}
	return nil
}

func (c *branchCommand) Run(env *cli.Env) error {
	if err := c.check(env); err != nil {
		return err
	}
	h, o, out, err := open(env, c.Yes, c.Exclude)
	if err != nil {
		return err
	}
	if c.NoClean {
		out.flags = append(out.flags, "--no-clean")
	}
	if c.Step != "" {
		return c.fork(h, o, out)
	}
	steps, err := h.Steps(h.Session)
	if err != nil {
		return err
	}
	if c.Switch != "" {
		return c.switchTo(h, history.Branches(steps), o, out)
	}
	env.WarnUnfinished(o.Store)
	return listBranches(env, history.Branches(steps))
}

func (c *branchCommand) fork(h *history.History, o restore.Options, out *report) error {
	point, err := out.find(h, c.Step, &o)
	switch {
	case err != nil:
		return err
	case point.Step == nil:
		return fail.Usage("a branch begins from a step").Hint("make one of the present files with: %s", out.suggest("snap"))
	case point.Session.ID != o.Session.ID:
		return fail.Usage("a branch begins from a step of its own session").Hint("to bring those files here, see: %s", out.suggest("restore", point.Name))
	}
	steps, err := h.Steps(o.Session)
	if err != nil {
		return err
	}
	fork := point.Step.N
	if point.Before {
		fork = max(fork-1, 0)
	}
	name := *cmp.Or(c.Name, new(history.NewBranchName(history.Branches(steps), fork)))
	out.words = []string{"branch", point.Name, name}
	if c.ForFork {
		out.words = []string{"fork", point.Name, "--here"}
	}
	step := timeline.Step{Target: fmt.Sprintf("branch %s from step %d", name, fork), Branch: name, Parent: &fork}
	return c.move(h, point, step, o, out, func(list []history.Branch) error {
		if taken, ok := history.FindBranch(list, name); ok {
			return fail.Refused("there is already a branch %q; no files were touched", taken.Name).
				Hint("pick another name, or go on with that one: %s", out.suggest("branch", "--switch", taken.Name))
		}
		return nil
	})
}

func (c *branchCommand) switchTo(h *history.History, list []history.Branch, o restore.Options, out *report) error {
	to, ok := history.FindBranch(list, c.Switch)
	if !ok {
		return fail.New("there is no branch %.120q in session %s", c.Switch, h.Session.ID).Hint("list the branches with: %s", out.suggest("branch"))
	}
	out.words = []string{"branch", "--switch", to.Name}
	step := timeline.Step{Session: h.Session.ID, Target: "switch to branch " + to.Name, Restore: &timeline.Restore{}}
	if to.Current {
		out.remark = "It is the present branch."
		return out.show(&restore.Result{Plan: &plan.Plan{}, Step: step}, nil)
	}
	point, err := h.Find(fmt.Sprint(to.Tip))
	if err != nil {
		return err
	}
	step.Branch, step.Parent = to.Name, &to.Tip
	return c.move(h, point, step, o, out, func(list []history.Branch) error {
		if now, _ := history.FindBranch(list, to.Name); now.Tip != to.Tip {
			return fail.Refused("branch %q has just moved; no files were touched", to.Name).Hint("run the command again")
		}
		return nil
	})
}

// move restores point as step. Under the project's lock, check gets the branches as they then are.
func (c *branchCommand) move(h *history.History, point history.Point, step timeline.Step, o restore.Options, out *report, check func([]history.Branch) error) error {
	if err := out.requireSession(); err != nil {
		return err
	}
	ctx, stop := interruptible()
	defer stop()
	r, err := restore.To(ctx, h, point, o, c.NoClean)
	if err != nil {
		return err
	}
	step.Restore = &timeline.Restore{Verb: restore.VerbBranch, To: r.Step.Restore.To}
	r.Step, out.point = step, point.Step
	r.Check = func() error {
		steps, err := o.Session.Steps()
		if err != nil {
			return err
		}
		list := history.Branches(steps)
		left := history.CurrentBranch(list).Name
		out.remark = fmt.Sprintf("Branch %s keeps all its work, unrecorded edits included. The way back to it: %s", left, out.suggest("branch", "--switch", left))
		return check(list)
	}
	result, err := restore.Run(ctx, r)
	if result != nil {
		// The user's edits are not dropped: they stay with the branch that is left.
		all := result.Dropped
		result.Dropped = nil
		for _, work := range all {
			if work.Owner == restore.OtherSession {
				result.Dropped = append(result.Dropped, work)
			} else {
				out.setAside = append(out.setAside, work)
			}
		}
	}
	return out.show(result, err)
}

func listBranches(env *cli.Env, list []history.Branch) error {
	width := 0
	for _, b := range list {
		width = max(width, term.Width(words.Escape(b.Name)))
	}
	for _, b := range list {
		name, mark, state, fork, from := words.Escape(b.Name), " ", "", "", ""
		if b.Current {
			mark, state = env.Paint.Green("*"), "current"
		}
		if b.Fork != nil {
			fork, from = fmt.Sprint(*b.Fork), fmt.Sprintf(", from step %d", *b.Fork)
		}
		switch {
		case env.JSON:
			if err := env.PrintJSON(b); err != nil {
				return err
			}
		case env.Tree:
			detail := env.Paint.Dim(words.Count(b.Steps, "step") + from + ", " + words.Ago(b.Time))
			env.Printf("%s %s%s  at step %d  %s\n", mark, name, strings.Repeat(" ", width-term.Width(name)), b.Tip, detail)
		default:
			env.Printf("%s\t%d\t%s\t%s\t%s\n", name, b.Tip, b.Time.UTC().Format(time.RFC3339), fork, state)
		}
	}
	return nil
}
