package stresstest

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"timemachine/internal/testkit/short"
)

type fields = map[string]any

// event prepares a program for one of Claude Code's events.
func (p *project) event(program, session, name string, more fields, env ...string) *exec.Cmd {
	all := fields{"hook_event_name": name, "session_id": session, "cwd": p.Project}
	maps.Copy(all, more)
	payload, err := json.Marshal(all)
	p.check(err)
	cmd := p.Command(program)
	cmd.Stdin, cmd.Env = bytes.NewReader(payload), append(cmd.Env, env...)
	return cmd
}

func toolCall(tool, id, key, value string) fields {
	return fields{"tool_name": tool, "tool_use_id": id, "tool_input": fields{key: value}}
}

// ownSettings differ in ways that show in the steps.
var ownSettings = map[string][]string{"a": {"TM_RECORD_MODEL_OUTPUT=true"}, "b": {"TM_IGNORED=f3", "TM_SKIP_SEARCH_BASH=false"}}

// story plays the same work of two sessions for the same seed, and returns what the model was told and all that was recorded.
func (p *project) story(seed uint64, send func(session, name string, more fields) string) (told []string) {
	random := rand.New(rand.NewPCG(seed, 1))
	p.write(p.Project, tree{"f0": file("start")})
	for _, session := range []string{"a", "b"} {
		send(session, callBegins, toolCall("Bash", "first", "command", "make"))
		send(session, callEnds, toolCall("Bash", "first", "command", "make"))
	}
	for i := range 30 {
		session, name := string(rune('a'+random.IntN(2))), fmt.Sprint("f", random.IntN(5))
		id := []string{fmt.Sprint("call", i), ""}[random.IntN(2)]
		say := func(name string, more fields) {
			p.doing = fmt.Sprintf("round %d, %s of %s: %v", i, name, session, more)
			if out := send(session, name, more); out != "" {
				told = append(told, p.doing+" "+out)
			}
		}
		edit := func(call fields) {
			say(callBegins, call)
			p.put(name, file(fmt.Sprint("round ", i)))
			say(callEnds, call)
		}
		switch random.IntN(11) {
		case 0, 1:
			edit(toolCall("Write", id, "file_path", name))
		case 2, 3:
			edit(toolCall("Bash", id, "command", "make"))
		case 4:
			say(callEnds, toolCall("Read", id, "file_path", "f0"))
		case 5:
			say("UserPromptSubmit", fields{"prompt": fmt.Sprint("prompt ", i)})
			say(callEnds, toolCall("Bash", id, "command", "ls"))
		case 6:
			say("PostToolBatch", fields{"tool_calls": []fields{toolCall("Write", id, "file_path", name), toolCall("Grep", "", "pattern", "x")}})
		case 7: // Esc
			say(callBegins, toolCall("Bash", id, "command", "make"))
			p.put(name, file(fmt.Sprint("cut ", i)))
			say("TurnEnd", nil)
		case 8:
			say("Stop", fields{"last_assistant_message": fmt.Sprint("reply ", i)})
		case 9:
			restore := p.Command("tm-restore", "restore", "0", "--yes", "--session", session)
			restore.Env = append(restore.Env, ownSettings[session]...)
			p.must(restore)
			say("UserPromptSubmit", fields{"prompt": "go on"})
		case 10:
			p.must(p.Command("tm-gc"))
			say(callEnds, toolCall("Bash", id, "command", "make unannounced"))
		}
	}
	for _, session := range []string{"a", "b"} {
		send(session, "SessionEnd", nil)
		told = append(told, p.records(session, "steps.jsonl")...)
		turns := p.records(session, "turns.jsonl")
		for i, turn := range turns {
			if i == 0 || turn != turns[i-1] { // readers take a line that is repeated for one
				told = append(told, turn)
			}
		}
	}
	p.fsck()
	return told
}

// records returns the lines of a session's file, without what depends on the clock or on chance.
func (p *project) records(session, name string) (lines []string) {
	data, _ := os.ReadFile(filepath.Join(p.Store(p.Project), "sessions", session, name))
	for line := range bytes.Lines(data) {
		var record fields
		p.check(json.Unmarshal(line, &record))
		maps.DeleteFunc(record, func(key string, _ any) bool { return key == "time" || strings.HasSuffix(key, "_ms") })
		if restore, ok := record["restore"].(fields); ok {
			delete(restore, "journal")
		}
		lines = append(lines, fmt.Sprint(record))
	}
	return lines
}

// doomedWatcher replaces the watcher with one that is killed at its k-th write, or else when stopped.
func (p *project) doomedWatcher(k int) (over chan struct{}) {
	p.must(p.Command("tm-watch", "--stop"))
	socket := filepath.Join(p.Store(p.Project), "cache", "watch.sock")
	os.Remove(socket)
	over = make(chan struct{})
	go func() {
		defer close(over)
		p.trace(p.Command("tm-watch", "serve", p.Store(p.Project)), kill, k)
	}()
	for !closed(over) {
		if _, err := os.Stat(socket); err == nil {
			break
		}
		time.Sleep(time.Millisecond)
	}
	return over
}

func TestBothRoutesAgree(t *testing.T) {
	t.Parallel()
	for seed := range short.Cases(max(3, *seeds/10)) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			plain := newProject(t)
			plain.env = []string{"TM_WATCH=false"}
			want := plain.story(seed, func(session, name string, more fields) string {
				return plain.must(plain.event("tm-record", session, name, more, ownSettings[session]...)).stdout
			})

			p, random := newProject(t), rand.New(rand.NewPCG(seed, 2))
			p.trace(p.Command("tm", "--version"), kill, 1) // skips where nothing can be traced
			var over chan struct{}
			events, kills := 0, 0
			got := p.story(seed, func(session, name string, more fields) string {
				if events++; events > 1 && (over == nil || closed(over)) {
					over, kills = p.doomedWatcher(5+random.IntN(25)), kills+1
				}
				env, program := ownSettings[session], "tm-hook"
				switch random.IntN(8) {
				case 0:
					program = "tm-record"
				case 1, 2: // the answer is lost after the last write
					env = append([]string{fmt.Sprint("TM_EVENT_ID=", events)}, env...)
					p.must(p.event(program, session, name, more, env...))
				}
				o := p.must(p.event(program, session, name, more, env...))
				return o.stdout + o.stderr
			})
			p.must(p.Command("tm-watch", "--stop"))
			<-over
			if p.doing = "at the end"; kills < 5 {
				p.failf("only %d watchers were killed, so events did not reach them", kills-1)
			}
			for i := range max(len(got), len(want)) {
				if i >= min(len(got), len(want)) || strings.ReplaceAll(got[i], p.Work, "") != strings.ReplaceAll(want[i], plain.Work, "") {
					p.failf("through the watcher:\n%q\nby process:\n%q", got[i:min(i+2, len(got))], want[i:min(i+2, len(want))])
				}
			}
		})
	}
}

// Chance seldom hits the one write between a step and the state, so here each is tried.
func TestAnEventWithNoIDIsRecordedOnceWhereverItIsKilled(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.env = []string{"TM_WATCH=false"}
	p.call("first", func() {})
	for _, tool := range []string{"Read", "Bash"} {
		for k, killed := 1, true; killed; k++ {
			p.doing = fmt.Sprintf("%s, killed at write %d", tool, k)
			attempt := func() *exec.Cmd {
				return p.event("tm-record", session, callEnds, toolCall(tool, "", "command", "make"), fmt.Sprint("TM_EVENT_ID=", tool, k))
			}
			before := len(p.records(session, "steps.jsonl"))
			_, calls := p.trace(attempt(), kill, k)
			killed = len(calls) >= k
			p.must(attempt())
			if added := p.records(session, "steps.jsonl")[before:]; len(added) != 1 {
				p.failf("the steps are %q", added)
			}
		}
	}
}
