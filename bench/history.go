//go:build bench

package main

import (
	"context"
	"encoding/json"
	"fmt"
	"math/rand"
	"os"
	"path/filepath"
	"strings"
	"time"

	"timemachine/bench/try"
	"timemachine/internal/base/disk"
	"timemachine/internal/engine/settings"
	"timemachine/internal/engine/store"
	"timemachine/internal/session/event"
	"timemachine/internal/session/record"
	"timemachine/internal/session/timeline"
	"timemachine/internal/testkit/testkit"
)

const (
	historyFiles, historyLines = 200, 100
	stepsPerTurn               = 25
)

func sessionName(i int) string { return fmt.Sprintf("day-%03d", i) }
func sourceName(i int) string  { return fmt.Sprintf("pkg%02d/file%03d.go", i/20, i) }

// notesName is the file that session i writes, and deletes halfway.
func notesName(i int) string { return fmt.Sprintf("notes/%03d.md", i) }

// history is a project with so many recorded sessions, compacted as the daily clean-up leaves it.
// It is made once, and kept with the trees.
func (b *bench) history(sessions int) *project {
	work := filepath.Join(b.cache, fmt.Sprintf("history-%dx%d", sessions, b.steps))
	whole := filepath.Join(work, "whole")
	if !disk.Exists(whole) {
		try.Do(os.RemoveAll(work))
	}
	p := &project{Scratch: try.Get(testkit.In(b.bin, work)), env: []string{"TM_RETENTION_DAYS=0"}}
	if !disk.Exists(whole) {
		fmt.Fprintf(os.Stderr, "recording %d steps in %s\n", sessions*b.steps, work)
		a := newAgent(p)
		for i := range sessions {
			a.session(i, b.steps)
		}
		p.tm("gc")
		p.tm("verify")
		try.Do(os.WriteFile(whole, nil, 0o644))
	}
	return p
}

// agent works on real files, and tells the recorder, in this process, what a hook would.
type agent struct {
	recorder record.Recorder
	random   *rand.Rand
	calls    int
}

func newAgent(p *project) *agent {
	s := settings.Settings{
		Home: p.Home, StoreDir: filepath.Dir(p.Store(p.Project)), AutoSnapshot: true,
		Timeout: time.Minute, MaxFileSize: 1 << 20, MaxStoreSize: 1 << 40,
	}
	a := &agent{recorder: record.Recorder{Store: try.Get(store.Create(s, p.Project))}, random: rand.New(rand.NewSource(1))}
	for i := range historyFiles {
		var text strings.Builder
		for n := range historyLines {
			text.WriteString(a.line(n))
		}
		a.write(sourceName(i), text.String())
	}
	return a
}

func (a *agent) line(n int) string {
	return fmt.Sprintf("func Value%d() int { return %d }\n", n, a.random.Int31())
}

func (a *agent) path(name string) string { return filepath.Join(a.recorder.Store.Root, name) }

func (a *agent) write(name, text string) {
	try.Do(os.MkdirAll(filepath.Dir(a.path(name)), 0o755))
	try.Do(os.WriteFile(a.path(name), []byte(text), 0o644))
}

func (a *agent) tell(e event.Event) {
	e.Session, e.Cwd = a.recorder.Session.ID, a.recorder.Store.Root
	try.Do(a.recorder.Handle(context.Background(), &e))
}

func (a *agent) call(tool string, action timeline.Action, input map[string]string, result string, work func()) {
	a.calls++
	c := event.Call{ID: fmt.Sprint("toolu_", a.calls), Tool: tool, Input: try.Get(json.Marshal(input))}
	c.Action, c.Command, c.Subject = action, input["command"], input["command"]+input["file_path"]
	if c.Command == "" {
		c.Paths = []string{input["file_path"]}
	}
	if work != nil {
		a.tell(event.Event{Kind: event.CallStart, Calls: []event.Call{c}})
		work()
	}
	c.Outcome = event.Outcome{Status: timeline.OK, Text: result}
	a.tell(event.Event{Kind: event.CallEnd, Calls: []event.Call{c}})
}

// session records so many steps, the baseline included: three in ten edit a line, one in ten runs the tests, and the rest read.
func (a *agent) session(i, steps int) {
	a.recorder.Session = timeline.At(a.recorder.Store, sessionName(i))
	a.tell(event.Event{Kind: event.SessionStart})
	for n := 1; n < steps; n++ {
		if n%stepsPerTurn == 1 {
			a.tell(event.Event{Kind: event.Prompt, TurnID: fmt.Sprint(i, "-", n), Text: fmt.Sprint("Carry out task ", n)})
		}
		name := sourceName(a.random.Intn(historyFiles))
		if n%100 == 7 {
			name = sourceName(0) // so that every session has a hand in one file
		}
		lines := strings.SplitAfter(string(try.Get(os.ReadFile(a.path(name)))), "\n")
		switch notes := notesName(i); {
		case n == 1:
			text := a.line(0)
			a.call("Write", timeline.Edit, map[string]string{"file_path": a.path(notes), "content": text}, "", func() { a.write(notes, text) })
		case n == steps/2:
			a.call("Bash", timeline.Shell, map[string]string{"command": "rm " + notes}, "", func() { try.Do(os.Remove(a.path(notes))) })
		case n%10 == 0:
			a.call("Bash", timeline.Shell, map[string]string{"command": "go test ./..."}, "ok  \texample.com/app\t0.1s\n", func() {})
		case n%10 >= 7:
			at := a.random.Intn(historyLines)
			input := map[string]string{"file_path": a.path(name), "old_string": lines[at], "new_string": a.line(at)}
			lines[at] = input["new_string"]
			a.call("Edit", timeline.Edit, input, "", func() { a.write(name, strings.Join(lines, "")) })
		default:
			a.call("Read", timeline.Read, map[string]string{"file_path": a.path(name)}, strings.Join(lines[:20], ""), nil)
		}
		if n%stepsPerTurn == 0 {
			a.tell(event.Event{Kind: event.TurnEnd, Text: "Done."})
		}
	}
	a.tell(event.Event{Kind: event.SessionEnd})
	if got := try.Get(a.recorder.Session.State()).Last + 1; got != steps {
		try.Do(fmt.Errorf("session %s has %d steps, not %d", sessionName(i), got, steps))
	}
}
