package main

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"timemachine/internal/base/fail"
	"timemachine/internal/cause/blame"
	"timemachine/internal/engine/settings"
	"timemachine/internal/engine/store"
	"timemachine/internal/git/gitrepo"
	"timemachine/internal/session/history"
	"timemachine/internal/ui/cli"
)

// maxAdvised is how many sessions get a line of advice each.
const maxAdvised = 3

// open is env.Open, which in a clone with no history says which sessions the file's commits name.
func (c *blameCommand) open(ctx context.Context, env *cli.Env) (*history.History, error) {
	h, err := env.Open()
	if !errors.Is(err, store.ErrNone) || env.Session != "" {
		return h, err
	}
	s := settings.Load()
	st := store.At(s, env.Root(s))
	var named []string
	if path, _, bad := c.place(env, st); bad == nil {
		named, _ = blame.Mentioned(ctx, st, path) // without it, the first error stands
	}
	if len(named) == 0 {
		return nil, err
	}
	none := fail.New("%w for %s", store.ErrNone, st.Root)
	for _, advice := range pullAdvice(ctx, env, st, named) {
		none = none.Hint("%s", advice)
	}
	return nil, none
}

// pullAdvice says how to get the sessions that commits name.
func pullAdvice(ctx context.Context, env *cli.Env, st *store.Store, sessions []string) (advice []string) {
	if len(sessions) == 0 {
		return nil
	}
	remote := "REMOTE"
	if repo, ok := gitrepo.Find(st.Root, st.Settings.Home); ok {
		if names, _ := repo.Remotes(ctx); slices.Contains(names, "origin") { // else the user fills it in
			remote = "origin"
		} else if len(names) == 1 {
			remote = names[0]
		}
	}
	if len(sessions) > maxAdvised {
		return []string{fmt.Sprintf("the commits behind these lines name steps of %d sessions that are not here; if those were pushed, get them with: %s", len(sessions), env.Command("pull", remote))}
	}
	for _, id := range sessions {
		advice = append(advice, fmt.Sprintf("a commit behind these lines names steps of session %s that are not here; if those were pushed, get them with: %s", id, env.Command("pull", remote, "--session", id)))
	}
	return advice
}
