package agents

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"timemachine/internal/base/disk"
	"timemachine/internal/session/history"
	"timemachine/internal/session/timeline"
)

// talk is a session of Claude Code's, written as it would happen. Each row's id says what it holds.
type talk struct {
	t       *testing.T
	session *timeline.Session
	rows    []string
	steps   []*timeline.Step
	now     time.Time
	turn    int
	last    any
}

func (k *talk) check(err error) {
	k.t.Helper()
	if err != nil {
		k.t.Fatal(err)
	}
}

func (k *talk) tick() time.Time {
	k.now = k.now.Add(time.Second)
	return k.now
}

func (k *talk) row(id, kind, message, content string) {
	k.rows = append(k.rows, fmt.Sprintf(`{"parentUuid":%s,"type":%q,"message":{"id":%q,"content":%s},"uuid":%q,"timestamp":%q,"sessionId":"old"}`,
		timeline.EncodeInput(k.last), kind, message, content, id, k.tick().Format(time.RFC3339)), `{"type":"last-prompt","lastPrompt":"bookkeeping"}`)
	k.last = id
}

func (k *talk) prompt(id string) {
	k.turn++
	k.row(id, "user", "", `"go on"`)
	turn := timeline.Turn{N: k.turn, Time: k.tick(), Prompt: timeline.Text{Len: 5, Hash: timeline.Hash([]byte("go on"))}}
	k.check(disk.AppendRecord(filepath.Join(k.session.Dir, "turns.jsonl"), turn))
}

func (k *talk) say(id, message string) {
	k.row(id, "assistant", message, `[{"type":"thinking","thinking":"of \u002fold/p","signature":"c2ln"}]`)
}

func (k *talk) call(id, message string) {
	k.row(id, "assistant", message, `[{"type":"tool_use","id":"`+id+`","name":"Read","input":{"file_path":"/old/p/f"}}]`)
}

func (k *talk) result(id string) {
	k.last = id
	k.row(id+"=", "user", "", `[{"type":"tool_result","tool_use_id":"`+id+`","content":"/old/p/f"}]`)
}

func (k *talk) step(kind timeline.Kind, call, agent string) {
	step := &timeline.Step{Session: "old", N: len(k.steps), Turn: k.turn, Time: k.tick(), Kind: kind, CallID: call, Agent: agent}
	k.steps = append(k.steps, step)
	k.check(disk.AppendRecord(filepath.Join(k.session.Dir, "steps.jsonl"), step))
}

func newTalk(t *testing.T) *talk {
	k := &talk{t: t, session: &timeline.Session{ID: "old", Dir: t.TempDir()}, now: time.Date(2026, 1, 5, 10, 0, 0, 0, time.UTC)}
	k.prompt("p1")
	k.say("think", "m1")
	k.call("a", "m1")
	k.call("b", "m1")
	k.call("c", "m1")
	k.step(timeline.Baseline, "", "")
	for _, id := range []string{"b", "a", "c"} { // steps 1 to 3
		k.step(timeline.Tool, id, "")
	}
	k.result("a")
	k.result("b")
	k.result("c")
	k.say("reply1", "m2")
	k.prompt("p2")
	k.step(timeline.External, "", "") // 4
	k.say("plan", "m3")
	k.call("agent", "m3")
	k.step(timeline.Tool, "inner", "sub") // 5
	k.step(timeline.Tool, "agent", "")    // 6
	k.result("agent")
	k.last = nil
	k.row("compacted", "system", "", `""`)
	k.call("d", "m4")
	k.step(timeline.Tool, "d", "") // 7
	k.result("d")
	k.say("reply2", "m5")
	k.step(timeline.Restored, "", "") // 8
	k.prompt("p3")
	k.say("reply3", "m6")
	return k
}

// fork returns the copy's text, or else "", and the notes.
func (k *talk) fork(transcript string, at history.Point) (text, notes string) {
	k.t.Helper()
	projects := k.t.TempDir()
	path := filepath.Join(projects, "-old-p", "old.jsonl")
	k.check(os.Mkdir(filepath.Dir(path), 0o700))
	if transcript != "" {
		k.check(os.WriteFile(path, []byte(transcript), 0o600))
	}
	w, err := k.session.Lock(k.t.Context())
	k.check(err)
	w.State.Transcript = path
	k.check(w.Close())
	at.Session = k.session
	forked := Fork(at, "/old/p", "/new/p")
	if got := strings.Join(forked.Resume, " "); !strings.HasPrefix(got, "claude --disallowedTools=Edit(//old/p/**)") {
		k.t.Errorf("the command is %q", got)
	}
	if after, _ := os.ReadFile(path); string(after) != transcript {
		k.t.Error("the original changed")
	}
	if forked.Session == "" && len(disk.List(projects)) != 1 {
		k.t.Error("a fresh start wrote something")
	}
	data, _ := os.ReadFile(filepath.Join(projects, "-new-p", forked.Session+".jsonl"))
	return string(data), strings.Join(forked.Notes, "\n")
}

// rowsOf names the rows before the note, each of which must hang from an earlier one.
func rowsOf(t *testing.T, text string) string {
	t.Helper()
	var ids []string
	known := map[string]bool{"": true}
	for line := range strings.Lines(text) {
		var r struct{ UUID, ParentUUID, SessionID string }
		if err := json.Unmarshal([]byte(line), &r); err != nil || !known[r.ParentUUID] || r.SessionID == "old" || !strings.HasPrefix(line, `{"parentUuid"`) {
			t.Errorf("this row is broken (%v): %s", err, line)
		}
		ids, known[r.UUID] = append(ids, r.UUID), true
	}
	return strings.Join(ids[:max(0, len(ids)-1)], " ")
}

func TestWhereAForkedConversationEnds(t *testing.T) {
	k := newTalk(t)
	const turn1 = "p1 think a b c a= b= c= reply1"
	for _, c := range []struct {
		step, turn int
		before     bool
		rows, note string
	}{
		{step: 0, note: "starts fresh: nothing had been said"},
		{step: 1, before: true, rows: "p1"},
		{step: 1, rows: "p1 think b b="},
		{step: 2, rows: "p1 think a b a= b="},
		{step: 3, before: true, rows: "p1 think a b a= b="},
		{step: 3, turn: 1, rows: turn1},
		{step: 4, rows: turn1, note: "Step 4 is not a call of the agent's. The conversation ends at the nearest point, after step 3."},
		{step: 5, turn: 2, before: true, rows: turn1},
		{step: 5, rows: turn1 + " p2", note: "Step 5 ran in a subagent"},
		{step: 6, rows: turn1 + " p2 plan agent agent="},
		{step: 7, rows: turn1 + " p2 plan agent agent= compacted d d="},
		{step: 8, rows: turn1 + " p2 plan agent agent= compacted d d= reply2", note: "after step 7"},
	} {
		text, notes := k.fork(strings.Join(k.rows, "\n"), history.Point{Step: k.steps[c.step], Turn: c.turn, Before: c.before})
		if got := rowsOf(t, text); got != c.rows || !strings.Contains(notes, c.note) {
			t.Errorf("%+v: got %q with the notes %q", c, got, notes)
		}
		if strings.Contains(text, "/old/p/f") || strings.Contains(text, "thinking") != strings.Contains(text, `of \u002fold/p"`) {
			t.Errorf("%+v: a path stayed, or signed text changed:\n%s", c, text)
		}
	}
}

func TestADamagedTranscriptIsNeverCopied(t *testing.T) {
	k := newTalk(t)
	whole := strings.Join(k.rows, "\n")
	tear := func(id string) string {
		return regexp.MustCompile(`"uuid":"`+id+`".*`).ReplaceAllString(whole, `"uu`)
	}
	for name, c := range map[string]struct{ transcript, why string }{
		"gone":               {"", "is gone"},
		"not JSON":           {"\x00\x01", "damaged"},
		"another form":       {`{"v":2,"messages":[]}`, "does not know"},
		"torn at the step":   {tear("agent="), "does not hold that call"},
		"torn prompt":        {tear("p2"), "damaged"},
		"torn sibling":       {tear("a="), "damaged"},
		"a line cut out":     {regexp.MustCompile(`.*"uuid":"a".*\n`).ReplaceAllString(whole, ""), "damaged"},
		"torn afterwards":    {tear("d"), ""},
		"torn by a crash":    {`{"parentUuid":null,"ty` + "\n" + whole, ""},
		"saved by an editor": {"\ufeff" + strings.ReplaceAll(whole, "\n", "\r\n"), ""},
	} {
		text, notes := k.fork(c.transcript, history.Point{Step: k.steps[6]})
		if fresh := c.why != ""; fresh != (text == "") || fresh != strings.Contains(notes, "starts fresh") || !strings.Contains(notes, c.why) {
			t.Errorf("%s: want %s, got the notes %q and %q", name, cmp.Or(c.why, "a copy"), notes, rowsOf(t, text))
		}
	}
}
