package main

import (
	"fmt"
	"strconv"
	"strings"
	"text/tabwriter"
	"time"

	"timemachine/internal/base/fail"
	"timemachine/internal/base/words"
	"timemachine/internal/session/history"
	"timemachine/internal/session/timeline"
	"timemachine/internal/ui/cli"
	"timemachine/internal/ui/logview"
	"timemachine/internal/ui/term"
)

type sessionsCommand struct{}

func (*sessionsCommand) Help() string {
	return `The latest comes first, each with its forks or its origin. In a pipe, every session is one line of seven tab-separated fields: id, time of the last step, state (live, idle or ended), steps, turns, snapshots and branch. Forks are then named on standard error.

Examples:
	tm sessions
	tm sessions | cut -f1  only the ids`
}

// sessionRecord is one line of tm sessions --json.
type sessionRecord struct {
	Session   string    `json:"session"`
	State     string    `json:"state"`
	Live      bool      `json:"live"`
	Started   time.Time `json:"started"`
	LastStep  time.Time `json:"last_step"`
	Steps     int       `json:"steps"`
	Turns     int       `json:"turns"`
	Snapshots int       `json:"snapshots"`
	Branch    string    `json:"branch"`
	// Host names the agent, if it is not Claude Code.
	Host string `json:"host,omitempty"`
	// Pulled says that the session is someone else's.
	Pulled bool `json:"pulled,omitempty"`
	// Prompt is the session's first.
	Prompt string `json:"prompt,omitempty"`
	// Origin is where the session was forked from, and Forks what was forked from it.
	Origin *forkRecord  `json:"origin,omitempty"`
	Forks  []forkRecord `json:"forks,omitempty"`

	caption logview.Caption
}

func (*sessionsCommand) Run(env *cli.Env) error {
	st, err := env.OpenStore()
	if err != nil {
		return err
	}
	sessions, err := timeline.Sessions(st)
	if err != nil {
		return err
	}
	if sessions = append(sessions, timeline.Pulled(st)...); len(sessions) == 0 {
		_, err := history.FindSession(st, "")
		return err
	}
	var records []sessionRecord
	var incomplete error
	for _, session := range sessions {
		s, err := session.State()
		if err != nil {
			env.Warnf("cannot read session %s: %v", session.ID, err)
			incomplete = fail.Status(fail.CodeFailed)
			continue
		}
		var first logview.Caption
		if s.Turn > 0 && (env.Tree || env.JSON) {
			first = logview.Captions(session, 1)[1]
		}
		from, forks, err := readForks(st, session)
		if err != nil {
			env.Warnf("%v", err)
		}
		records = append(records, sessionRecord{
			Session: session.ID, State: activity(s), Live: s.Live(), Started: s.Started, LastStep: s.LastStep,
			Steps: s.Steps, Turns: s.Turn, Snapshots: s.Snapshots, Branch: s.Branch, Host: s.Host, Prompt: first.Prompt, caption: first,
			Origin: from, Forks: forks, Pulled: session.Pulled(),
		})
	}
	if env.Tree {
		printSessionTable(env, records)
		return incomplete
	}
	for _, r := range records {
		if !env.JSON {
			printFields(env, r.Session, timestamp(r.LastStep), r.State, strconv.Itoa(r.Steps), strconv.Itoa(r.Turns), strconv.Itoa(r.Snapshots), r.Branch)
			for _, line := range r.forkLines() {
				env.Warnf("session %s: %s", timeline.ShortID(r.Session), line)
			}
		} else if err := env.PrintJSON(r); err != nil {
			return err
		}
	}
	return incomplete
}

func printSessionTable(env *cli.Env, records []sessionRecord) {
	sharing := map[string]int{}
	for _, r := range records {
		sharing[timeline.ShortID(r.Session)]++
	}
	var table strings.Builder
	columns := tabwriter.NewWriter(&table, 0, 0, 2, ' ', 0)
	_, _ = fmt.Fprintln(columns, "session\tstate\tlast step\tsteps\tturns\tsnapshots\tbranch")
	for _, r := range records {
		id := timeline.ShortID(r.Session)
		if sharing[id] > 1 {
			id = r.Session
		}
		if r.Host != "" {
			id += " (" + r.Host + ")"
		}
		_, _ = fmt.Fprintf(columns, "%s\t%s\t%s\t%5d\t%5d\t%9d\t%s\n", words.Escape(id), r.State, words.Ago(r.LastStep), r.Steps, r.Turns, r.Snapshots, words.Escape(r.Branch))
	}
	_ = columns.Flush() // a strings.Builder cannot fail
	for i, line := range strings.Split(strings.TrimSuffix(table.String(), "\n"), "\n") {
		if line = term.Fit(line, env.Columns); i == 0 {
			line = env.Paint.Dim(line)
		} else if records[i-1].Live {
			line = env.Paint.Green(line)
		}
		if env.Printf("%s\n", line); i == 0 {
			continue
		}
		if first := records[i-1].caption.Line("  turn 1 · ", logview.Style{Paint: env.Paint, Columns: env.Columns}); first != "" {
			env.Printf("%s\n", first)
		}
		if records[i-1].Pulled {
			env.Printf("  someone else's session\n")
		}
		for _, line := range records[i-1].forkLines() {
			env.Printf("  %s\n", words.Escape(line))
		}
	}
}

// forkLines names the session's origin and its forks.
func (r sessionRecord) forkLines() (lines []string) {
	if r.Origin != nil {
		lines = append(lines, r.Origin.line("forked from"))
	}
	for _, fork := range r.Forks {
		lines = append(lines, fork.line("fork at"))
	}
	return lines
}

// activity says in a word whether a session is live, ended or idle.
func activity(state *timeline.State) string {
	switch {
	case state.Live():
		return "live"
	case state.Ended:
		return "ended"
	}
	return "idle"
}
