package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"os/exec"
	"strconv"
	"strings"

	"timemachine/internal/agent/agents"
	"timemachine/internal/base/fail"
	"timemachine/internal/base/program"
	"timemachine/internal/session/fork"
	"timemachine/internal/session/history"
	"timemachine/internal/ui/cli"
	"timemachine/internal/ui/verbs"
)

// inPlace has tm-restore make the branch, since no other program writes into the project.
func (c *forkCommand) inPlace(env *cli.Env, h *history.History, state *history.State) error {
	if err := state.Session.RequireOwn(); err != nil {
		return err
	}
	out, err := c.branch(env, h, state)
	if err != nil || !c.Yes {
		env.Printf("%s", out)
		return err
	}
	talk := agents.Fork(state.Point, h.Store.Root, h.Store.Root)
	session := state.Session.ID // with no conversation to continue, the branch is all there is
	if talk.Session != "" {
		if session, err = fork.Here(context.Background(), h.Store, state, talk.Session); err != nil {
			talk.Discard()
			env.Printf("%s", out)
			return fail.New("the files are back, but the conversation was not forked: %w", err).Hint("run the command again")
		}
	}
	if !env.JSON {
		env.Printf("%s", out)
		goOn(env, nil, talk)
		return nil
	}
	// The branch's own fields come first, and the fork's replace them.
	var all, own map[string]any
	data, err := json.Marshal(newForked(state, h.Store.Root, session, talk))
	if err = errors.Join(err, json.Unmarshal(out, &all), json.Unmarshal(data, &own)); err != nil {
		return err
	}
	maps.Copy(all, own)
	return env.PrintJSON(all)
}

// branch returns what tm-restore prints. Its errors go straight to the user.
func (c *forkCommand) branch(env *cli.Env, h *history.History, state *history.State) ([]byte, error) {
	restorer, err := program.Sibling("tm-restore")
	if err != nil {
		return nil, fail.New("%w", err).Hint("%s", verbs.Reinstall)
	}
	colour, format := "never", "plain"
	if env.Paint.Bold("x") != "x" {
		colour = "always"
	}
	if env.Tree {
		format = "tree"
	}
	args := []string{"branch", state.Name, "--for-fork", "--color", colour, "--format", format, "--width", strconv.Itoa(env.Columns)}
	// The fork's session will be the latest, so the way back has to name this one. A guess among live ones stays a guess.
	if live, _ := h.Ambiguous(); len(live) == 0 || strings.Contains(c.Step, ":") || c.Step == "-" {
		args = append(args, "--session", history.Brief(h.Store, state.Session.ID))
	}
	if env.Dir != "" {
		args = append(args, "-C", env.Dir)
	}
	if env.JSON {
		args = append(args, "--json")
	}
	if c.Yes {
		args = append(args, "--yes")
	}
	var out bytes.Buffer
	cmd := exec.Command(restorer, args...)
	cmd.Stdout, cmd.Stderr = &out, env.Err
	err = cmd.Run()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.Exited() {
		err = fail.Status(exit.ExitCode())
	}
	return out.Bytes(), err
}
