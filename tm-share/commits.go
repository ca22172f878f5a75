package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"timemachine/internal/agent/agents"
	"timemachine/internal/base/fail"
	"timemachine/internal/base/shell"
	"timemachine/internal/base/words"
	"timemachine/internal/share/commits"
	"timemachine/internal/ui/cli"
)

type commitsCommand struct {
	Groups  []string `arg:"" optional:"" sep:"none" placeholder:"GROUP" complete:"turn" help:"The turns of one commit: t1, t1,t3 or t1..t3. Without any, each turn is a commit."`
	Message []string `short:"m" placeholder:"TEXT" sep:"none" help:"Use this message in place of the prompt; repeat it for each commit, in order."`
	Exclude []string `placeholder:"PATH" sep:"none" help:"Leave out this file or folder; may be repeated."`
	Mbox    bool     `help:"Print patches for git am, and make no bundle."`
	Output  string   `short:"o" placeholder:"FILE" help:"With --mbox, write the patches to this new file."`
}

func (*commitsCommand) Help() string {
	return `Nothing changes until you run the git line that ends the output.

Examples:
	tm commits                         one commit for each turn that still stands
	tm commits t1..t3 t5               two commits
	tm commits t2 -m "Fix the parser"  choose the message
	tm commits --mbox -o day.mbox      patches for git am`
}

func (c *commitsCommand) Run(env *cli.Env) error {
	if c.Output != "" && !c.Mbox {
		return fail.Usage("-o names the file for patches").Hint("add --mbox")
	}
	h, err := env.Open()
	if err != nil {
		return err
	}
	if err := errors.Join(h.Vacant, h.Session.RequireOwn()); err != nil {
		return err
	}
	request := commits.Request{History: h, Groups: c.Groups, Messages: c.Message, Mbox: c.Mbox}
	if request.Exclude, err = env.Paths(h.Store, c.Exclude); err != nil {
		return err
	}
	if request.Turns, err = agents.Turns(h.Session, 0); err != nil {
		return err
	}
	result, err := commits.Make(context.Background(), request)
	if depends, ok := errors.AsType[*commits.DependsError](err); ok {
		return c.refusal(depends, h.Session.ID, h.Store.Root)
	} else if err != nil {
		return err
	}
	if c.Mbox && result.File != "" {
		if result.LFS {
			env.Warnf("the patches hold Git LFS pointers without their content; a bundle brings both")
		}
		if c.Output == "" && !env.JSON {
			return printPatches(env, result)
		}
		if err := c.placePatches(result); err != nil {
			return err
		}
		result.Take = shell.Join([]string{"git", "am", "--keep", "--keep-cr", result.File})
	}
	if env.Slash && !env.JSON && !c.Mbox && result.Take != "" {
		// An agent's screen breaks a long line into several, each of which would run by itself when pasted.
		script := filepath.Join(result.Dir, "take")
		if err := os.WriteFile(script, []byte(result.Take+"\n"), 0o600); err != nil {
			return err
		}
		result.Take = shell.Join([]string{"sh", script})
	}
	if env.JSON {
		err = env.PrintJSON(result)
	} else {
		c.print(env, result)
	}
	if err == nil && len(result.Commits) == 0 {
		return fail.New("session %s has nothing to commit", result.Session).Hint("see which turns still stand with: %s", fail.TM("log", "--turns").In(result.Session))
	}
	return err
}

func (c *commitsCommand) refusal(depends *commits.DependsError, session, root string) error {
	again := func(groups []string, more ...string) fail.Command {
		words := append([]string{"commits"}, groups...)
		for _, path := range c.Exclude {
			words = append(words, "--exclude", path)
		}
		if c.Mbox {
			words = append(words, "--mbox")
		}
		return fail.TM(append(words, more...)...).In(session)
	}
	refusal := fail.Refused("%w; no commits were made", depends)
	if len(depends.On) > 0 {
		return refusal.Hint("group them: %s", again(depends.Regrouped))
	}
	file := filepath.Join(root, depends.Path)
	if depends.Untracked {
		refusal = refusal.Hint("git does not have that file yet; commit it yourself first")
	} else {
		refusal = refusal.Hint("commit those changes first, as with: git add -p")
	}
	return refusal.Hint("or leave that file out: %s", again(c.Groups, "--exclude", file))
}

// printPatches keeps stdout for the patches. On a terminal they are only to be read.
func printPatches(env *cli.Env, r *commits.Result) error {
	defer os.RemoveAll(r.Dir)
	patches, err := os.ReadFile(r.File)
	if err != nil {
		return err
	}
	if env.Terminal {
		patches = []byte(words.EscapeText(string(patches)))
	}
	env.Printf("%s", patches)
	for _, left := range r.LeftOut {
		env.Warnf("left out: %s", describeLeftOut(left))
	}
	return nil
}

// placePatches moves the patches to the file that was asked for, if any. It replaces none.
func (c *commitsCommand) placePatches(r *commits.Result) error {
	if c.Output == "" {
		return nil
	}
	defer os.RemoveAll(r.Dir)
	from, err := os.Open(r.File)
	if err != nil {
		return err
	}
	defer from.Close()
	to, err := os.OpenFile(c.Output, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return fail.New("cannot write the patches: %w", err).Hint("name a new file after -o")
	}
	_, err = io.Copy(to, from)
	if err = errors.Join(err, to.Close()); err == nil {
		r.File, err = filepath.Abs(c.Output)
	}
	return err
}

func (c *commitsCommand) print(env *cli.Env, r *commits.Result) {
	const abbreviated = 7
	if len(r.Commits) > 0 {
		place := "as the branch's first"
		if r.Base != "" {
			place = "on top of " + r.Base[:abbreviated]
		}
		env.Printf("%s from session %s, %s:\n", words.Count(len(r.Commits), "commit"), words.Escape(r.Session), place)
	}
	for _, commit := range r.Commits {
		source := "step " + commits.Ranges(commit.Steps)
		if len(commit.Turns) > 0 {
			source = strings.NewReplacer(",", ",t", "-", "..t").Replace("t" + commits.Ranges(commit.Turns))
		}
		env.Printf("  %s  %s\n           %s: %s\n", commit.ID[:abbreviated], words.Escape(commit.Subject), source, words.Escape(somePaths(commit.Paths)))
	}
	if len(r.LeftOut) > 0 {
		env.Printf("\nLeft out:\n")
	}
	for _, left := range r.LeftOut {
		env.Printf("  %s\n", env.Wrap(2, describeLeftOut(left)))
	}
	if len(r.Commits) == 0 {
		return
	}
	env.Printf("\nThe repository has not changed. For other subjects, add -m TEXT for each commit.\n")
	if c.Mbox {
		env.Printf("To apply the patches in a checkout that lacks the changes:\n%s\n", r.Take)
	} else {
		env.Printf("To take the commits in, leaving your files as they are:\n%s\n", r.Take)
	}
}

var leftOutReasons = map[commits.Reason]string{
	commits.Undone:    "undone",
	commits.Committed: "already committed",
	commits.NotAgents: "your own edits, or another session's",
	commits.Picked:    "picked from a fork or another session, to commit with git",
	commits.Ignored:   "ignored",
	commits.Nested:    "in a nested repository",
	commits.Excluded:  "excluded",
	commits.NotChosen: "in no group",
	commits.NoEffect:  "no change for git",
	commits.Unknown:   "not in the snapshots",
}

func describeLeftOut(left commits.LeftOut) string {
	text := leftOutReasons[left.Reason]
	if left.Turn > 0 {
		text = fmt.Sprintf("t%d, %s", left.Turn, text)
	}
	if len(left.Steps) == 1 {
		text += fmt.Sprintf(" (step %d)", left.Steps[0])
	} else if len(left.Steps) > 1 {
		text += " (steps " + commits.Ranges(left.Steps) + ")"
	}
	if len(left.Paths) > 0 {
		text += ": " + somePaths(left.Paths)
	}
	return text
}

func somePaths(paths []string) string {
	const shown = 5
	if len(paths) > shown {
		return fmt.Sprintf("%s and %d more", strings.Join(paths[:shown], ", "), len(paths)-shown)
	}
	return strings.Join(paths, ", ")
}
