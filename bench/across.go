//go:build bench

package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"timemachine/bench/try"
	"timemachine/internal/session/timeline"
)

// question is a command about a history of so many sessions, and a part of the right answer.
type question func(p *project, sessions int) (args []string, want string)

// cost is the processor time of asking.
func (q question) cost(p *project, sessions int) func() time.Duration {
	args, want := q(p, sessions)
	return func() time.Duration {
		o := p.tm(args...)
		if !strings.Contains(o.out, want) {
			try.Do(fmt.Errorf("tm %q did not print %q, but:\n%.2000s", args, want, o.out))
		}
		return o.cpu
	}
}

// halfway is the step in the middle of a session.
func (b *bench) halfway(p *project, session int) (found timeline.Step) {
	s := timeline.Session{ID: sessionName(session), Dir: filepath.Join(p.Store(p.Project), "sessions", sessionName(session))}
	try.Do(s.Backward(func(step *timeline.Step) bool { found = *step; return step.N > b.steps/2 }))
	return found
}

func acrossSessions(b *bench) {
	many, one := b.history(b.sessions), b.history(1)
	compare := func(measure string, q question) {
		level(fmt.Sprintf("%s, %d sessions", measure, b.sessions), "one session", interleave(b.rounds, q.cost(many, b.sessions), q.cost(one, 1)))
	}
	compare("`tm log --turns`", func(_ *project, n int) ([]string, string) {
		return []string{"log", "--turns", "--json"}, sessionName(n - 1)
	})
	compare("`tm blame` of an ordinary file", func(*project, int) ([]string, string) {
		return []string{"blame", sourceName(70), "--json"}, sessionName(0)
	})
	compare("`tm blame` of a file that every session edits", func(_ *project, n int) ([]string, string) {
		return []string{"blame", sourceName(0), "--json"}, sessionName(n - 1)
	})
	compare("`tm recover`, deleted in the latest session", func(_ *project, n int) ([]string, string) {
		return []string{"recover", notesName(n - 1)}, notesName(n - 1)
	})
	compare("`tm recover`, deleted in the first", func(*project, int) ([]string, string) {
		return []string{"recover", notesName(0)}, notesName(0)
	})
	compare("`tm cat @TIME`", func(p *project, n int) ([]string, string) {
		step := b.halfway(p, n/2)
		return []string{"cat", "@" + step.Time.Format(time.RFC3339Nano), sourceName(0)}, p.tm("cat", fmt.Sprint(step.Session, ":", step.N), sourceName(0)).out
	})
}

func upkeep(b *bench) {
	few := max(2, b.sessions/10)
	large, small := b.history(b.sessions), b.history(few)
	compare := func(measure string, rounds int, q question, side func(*project) *project) {
		level(fmt.Sprintf("%s, %d sessions", measure, b.sessions), fmt.Sprint(few, " sessions"), interleave(rounds,
			func() time.Duration { return q.cost(side(large), b.sessions)() }, func() time.Duration { return q.cost(side(small), few)() }))
	}
	compare("`tm forget`'s preview", b.rounds, func(_ *project, n int) ([]string, string) {
		return []string{"forget", "--session", sessionName(n / 2)}, "would forget 1 session"
	}, func(p *project) *project { return p })
	slow := max(1, b.rounds/3)
	compare("`tm gc`", slow, func(*project, int) ([]string, string) { return []string{"gc"}, "deleted 0 sessions" }, b.withCopiedStore)
	compare("`tm gc` that deletes every session", slow, func(_ *project, n int) ([]string, string) {
		return []string{"gc", "--older-than", "0s"}, fmt.Sprintf("deleted %d sessions", n)
	}, b.withCopiedStore)
}

// withCopiedStore is the project with a history that may be changed. The copy lasts until the next one.
func (b *bench) withCopiedStore(p *project) *project {
	dir := filepath.Join(b.work, "copied-store")
	try.Do(os.RemoveAll(dir))
	execute(exec.Command("cp", "-a", filepath.Dir(p.Store(p.Project)), dir))
	return &project{Scratch: p.Scratch, env: append([]string{"TM_STORE_DIR=" + dir}, p.env...)}
}
