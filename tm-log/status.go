package main

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"os/exec"
	"slices"
	"time"

	"timemachine/internal/agent/agents"
	"timemachine/internal/base/fail"
	"timemachine/internal/base/program"
	"timemachine/internal/base/words"
	"timemachine/internal/engine/capture"
	"timemachine/internal/engine/repos"
	"timemachine/internal/engine/settings"
	"timemachine/internal/engine/store"
	"timemachine/internal/session/timeline"
	"timemachine/internal/ui/cli"
	"timemachine/internal/ui/logview"
	"timemachine/internal/upkeep/health"
)

const setupPatience = 5 * time.Second

type statusCommand struct {
	Line bool `help:"Answer in one short line, for a status bar or a prompt."`
}

func (*statusCommand) Help() string {
	return `The exit status is 0 whatever the answer.

Examples:
	tm status --line                     for a prompt
	tm status --json | jq -e .protected  for a script`
}

func (c *statusCommand) Run(env *cli.Env) error {
	if c.Line {
		line, err := statusLine(env)
		if err != nil {
			return err
		}
		if env.JSON {
			return env.PrintJSON(map[string]string{"line": line})
		}
		env.Printf("%s\n", line)
		return nil
	}
	s := settings.Load()
	root := env.Root(s)
	report, err := health.Check(health.Project{
		Settings: s, Root: root, Spell: env.Spell, Caller: agents.Caller(), Missed: agents.Missed, Silences: silences(root),
		Session: func(st *store.Store) (*timeline.Session, error) {
			h, err := env.History(st)
			if err == nil {
				err = h.Vacant
			}
			if err == nil {
				return h.Session, nil
			}
			if isBlank(env, err) {
				return nil, nil
			}
			return nil, err
		},
	})
	if err != nil {
		return err
	}
	if env.JSON {
		return env.PrintJSON(report)
	}
	printLines(env, logview.Status(report, logview.Style{Paint: env.Paint, Columns: env.FitWidth(), ShowAll: env.Spell(fail.TM("status", "--json").In(env.Session))}))
	return nil
}

// silences asks tm-setup, which alone knows the agents' configs. tm doctor reports it if that program fails.
func silences(root string, only ...string) (found []health.Silence) {
	if setup, err := program.Sibling("tm-setup"); err == nil {
		ctx, cancel := context.WithTimeout(context.Background(), setupPatience)
		defer cancel()
		said, _ := exec.CommandContext(ctx, setup, append([]string{"silent", "--", root}, only...)...).Output()
		_ = json.Unmarshal(said, &found)
	}
	return found
}

// silenced reports whether the config of the session's agent has stopped our hooks since its last event.
// Claude Code draws this line after every call, and only while our plugin runs, so it is spared the question.
func silenced(root string, state *timeline.State) bool {
	return state.Host != "" && slices.ContainsFunc(silences(root, state.Host), func(s health.Silence) bool { return state.Active.Before(s.Since) })
}

// statusLine answers from the session's summary, since a status bar asks all the time.
func statusLine(env *cli.Env) (string, error) {
	s := settings.Load()
	st, h, err := current(env, s)
	state := &timeline.State{}
	if err == nil && h != nil {
		state, err = h.Session.State()
	}
	if err != nil {
		return "", err
	}
	lead := fmt.Sprintf("tm %d · ", state.Last)
	switch {
	case st.Off != "" || !s.AutoSnapshot:
		return lead + "snapshots off", nil
	case h == nil:
		return "tm · nothing recorded", nil
	case st.Unfinished():
		return lead + "restore unfinished", nil
	case state.SnapshotError != "" || capture.Refused(st) != nil:
		return lead + "snapshots failing", nil
	case silenced(st.Root, state):
		return lead + "hooks off", nil
	case len(repos.Load(st.ReposFile()).LostAfter(state.Started)) > 0:
		return lead + "repository lost", nil
	case state.Looks == 0:
		return lead + words.Count(state.Snapshots, "snap"), nil
	}
	return fmt.Sprintf("%s%s · %.0fms", lead, words.Count(state.Snapshots, "snap"), math.Ceil(state.LookMS/float64(state.Looks))), nil
}
