package main

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"timemachine/internal/base/fail"
	"timemachine/internal/base/shell"
	"timemachine/internal/engine/store"
	"timemachine/internal/session/history"
	"timemachine/internal/session/timeline"
	"timemachine/internal/ui/cli"
	"timemachine/internal/ui/logview"
)

// printProject shows the steps of every session as one history.
func (c *logCommand) printProject(env *cli.Env, st *store.Store, sessions []*timeline.Session, filter logview.Filter, limit int) (found bool, err error) {
	project, err := logview.ReadProject(st, sessions, filter, limit)
	if err != nil || len(project.Runs) == 0 {
		return false, err
	}
	if env.Tree {
		c.page(env, limit)
		printLines(env, project.Tree(st, c.style(env)))
		return true, nil
	}
	for _, run := range project.Runs {
		if err := printSteps(env, run.Steps); err != nil {
			return true, err
		}
	}
	return true, nil
}

func (c *logCommand) printTurns(env *cli.Env, st *store.Store, sessions []*timeline.Session, filter logview.Filter, limit int) (found bool, err error) {
	turns, cut, err := logview.ReadTurns(st, sessions, filter, limit)
	if err != nil || len(turns) == 0 {
		return false, err
	}
	if env.Tree {
		c.page(env, limit)
		printLines(env, logview.TurnList(turns, cut, c.style(env)))
		return true, nil
	}
	count := func(n *int) string {
		if n == nil {
			return ""
		}
		return strconv.Itoa(*n)
	}
	for _, t := range turns {
		if !env.JSON {
			printFields(env, t.Session+":t"+strconv.Itoa(t.N), timestamp(t.Time), strconv.Itoa(len(t.Files)), count(t.Added), count(t.Removed),
				string(t.Standing), strings.Join(strings.Fields(t.Prompt), " "))
		} else if err := env.PrintJSON(t); err != nil {
			return true, err
		}
	}
	return true, nil
}

// nothingFound is the error for an empty log. It says so if another session has what the filter asks for.
func (c *logCommand) nothingFound(env *cli.Env, h *history.History, filter logview.Filter) error {
	what, where := "step", "session "+h.Session.ID
	if c.Turns {
		what = "turn"
	}
	if c.AllSessions {
		where = "this project"
	}
	err := fail.New("no %s of %s matches %s", what, where, shell.Join(c.filterWords(env)))
	switch {
	case filter.IsZero() && c.Turns:
		err = fail.New("%s has no turns: no prompt was recorded", where)
	case filter.IsZero():
		return fail.New("%s has no step that can be read", where).Hint("list the sessions with: %s", env.Command("sessions"))
	}
	if place := c.elsewhere(h, filter); place != "" {
		return err.Hint("%s; see every session with: %s", place, env.Command(slices.Concat([]string{"log", "--all-sessions"}, c.viewWords(), c.filterWords(env))...))
	}
	if c.AllSessions {
		return err.Hint("see every step with: %s", env.Command("log", "--all", "--all-sessions"))
	}
	return err.Hint("see them all with: %s", env.Spell(fail.TM("log", "--all").In(env.Session)))
}

// elsewhere names the latest match in the other sessions. It is only a hint, so what cannot be read has none.
func (c *logCommand) elsewhere(h *history.History, filter logview.Filter) string {
	if c.AllSessions || c.Branch != "" {
		return ""
	}
	others, _ := timeline.Begun(h.Store)
	others = slices.DeleteFunc(others, func(s *timeline.Session) bool { return s.ID == h.Session.ID })
	filter.Unsearched = func(*timeline.Step) {}
	found := func(session, what string, n int, at time.Time) string {
		return "session " + history.Brief(h.Store, session) + " has one, " + what + " " + strconv.Itoa(n) + " on " + at.Local().Format("Jan 2")
	}
	if c.Turns {
		if turns, _, _ := logview.ReadTurns(h.Store, others, filter, 1); len(turns) > 0 {
			return found(turns[0].Session, "turn", turns[0].N, turns[0].Time)
		}
	} else if steps, _ := logview.Latest(h.Store, others, filter, 1); len(steps) > 0 {
		return found(steps[0].Session, "step", steps[0].N, steps[0].Time)
	}
	return ""
}
