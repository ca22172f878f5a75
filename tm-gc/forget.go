package main

import (
	"context"
	"slices"
	"strings"

	"timemachine/internal/base/disk"
	"timemachine/internal/base/fail"
	"timemachine/internal/base/words"
	"timemachine/internal/engine/store"
	"timemachine/internal/session/history"
	"timemachine/internal/session/timeline"
	"timemachine/internal/ui/cli"
	"timemachine/internal/upkeep/gc"
)

type forgetCommand struct {
	All bool `help:"Forget every session of this project."`
	Yes bool `help:"Remove them; without it, only list them."`
}

func (*forgetCommand) Help() string {
	return `Content that no other session holds is removed from the disk. This cannot be
undone. The project's own files are not touched.

Examples:
	tm forget --session 1406        show what would be removed
	tm forget --session 1406 --yes  remove it`
}

// forgotten is a preview or a result.
type forgotten struct {
	Sessions []string `json:"sessions"`
	// SharedWith lists the sessions that keep some of the same files.
	SharedWith []string `json:"shared_with,omitempty"`
	Applied    bool     `json:"applied"`
	Freed      int64    `json:"freed"`
}

func (c *forgetCommand) Run(env *cli.Env) error {
	// Only the flag counts: a session is never forgotten on a guess.
	if c.All == (env.Session != "") {
		return fail.Usage("say what to forget, with either --session ID or --all").Hint("list the sessions with: %s", env.Command("sessions"))
	}
	if c.Yes {
		if err := env.RequirePerson(); err != nil {
			return err
		}
	}
	st, err := env.OpenStore()
	if err != nil {
		return err
	}
	result, err := c.plan(env, st)
	if err != nil {
		return err
	}
	if c.Yes {
		size := func() int64 { return store.Size(st) + store.SizeUnder(st.Path(store.PulledName)) }
		before := size()
		if err := gc.Forget(context.Background(), st, result.Sessions); err != nil {
			return err
		}
		result.Applied, result.Freed = true, max(0, before-size())
	} else if disk.Exists(st.Path(store.DamagedName)) {
		warnOfSetAside(env, st)
	}
	if env.JSON {
		return env.PrintJSON(result)
	}
	c.print(env, result)
	return nil
}

func (c *forgetCommand) plan(env *cli.Env, st *store.Store) (forgotten, error) {
	name := env.Session
	ids, err := gc.SessionIDs(st)
	for _, session := range timeline.Pulled(st) {
		ids = append(ids, session.ID)
	}
	if err != nil || c.All {
		return forgotten{Sessions: append([]string{}, ids...)}, err
	}
	if !slices.Contains(ids, name) {
		h, err := history.Open(st, name)
		if err != nil {
			return forgotten{}, err
		}
		if name = h.Session.ID; !slices.Contains(ids, name) {
			return forgotten{}, fail.New("there is no session %q", name).Hint("list the sessions with: %s", env.Command("sessions"))
		}
	}
	sharers, err := gc.Sharers(st, name)
	return forgotten{Sessions: []string{name}, SharedWith: sharers}, err
}

func (c *forgetCommand) print(env *cli.Env, result forgotten) {
	count := words.Count(len(result.Sessions), "session")
	if result.Applied {
		env.Printf("forgot %s, freed %s\n", count, words.Size(result.Freed))
	} else {
		env.Printf("would forget %s, for good\n", count)
	}
	for _, id := range result.Sessions {
		env.Printf("  %s\n", words.Escape(id))
	}
	if len(result.SharedWith) > 0 {
		env.Printf("Files that are also in another session stay in the store. Some are in: %s\n", words.Escape(strings.Join(result.SharedWith, ", ")))
	}
	switch {
	case result.Applied:
		env.Printf("A file that is still in the project is stored again, unless .tmignore lists it.\n")
	case c.All:
		env.Printf("To go ahead: %s\n", env.Command("forget", "--all", "--yes"))
	default:
		env.Printf("To go ahead: %s\n", env.Command("forget", "--session", result.Sessions[0], "--yes"))
	}
}
