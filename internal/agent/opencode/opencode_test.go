package opencode

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"timemachine/internal/session/event"
	"timemachine/internal/session/timeline"
)

var kinds = map[event.Kind]string{
	event.Ignored: "ignored", event.Alive: "alive", event.SessionStart: "start", event.SessionEnd: "end",
	event.Prompt: "prompt", event.TurnEnd: "idle", event.Command: "command", event.CallStart: "begin",
}

// told is a payload's event in one line.
func told(payload string) string {
	e, err := Adapter{}.Decode([]byte(payload))
	if unknown, ok := errors.AsType[*event.UnknownError](err); ok {
		return strings.TrimSpace(fmt.Sprint("gap call=", unknown.Call, " ", unknown.Field))
	} else if e == nil {
		return "foreign"
	}
	words := []string{kinds[e.Kind], e.Text}
	if e.Parent != "" {
		words = append(words, "child")
	}
	if e.Task != nil {
		words = append(words, "task", e.Task.ID)
	}
	if e.Kind == event.CallEnd {
		c := e.Calls[0]
		words = append([]string{string(c.Action), string(c.Outcome.Status), c.Outcome.Spawned, c.Outcome.OutputFile, c.Message}, c.Paths...)
		if c.Outcome.Exit != nil {
			words = append(words, fmt.Sprintf("exit=%d %q", *c.Outcome.Exit, c.Outcome.Text))
		}
		if e.Cwd != e.Root {
			words = append(words, "in", e.Cwd)
		}
	}
	return strings.Join(slices.DeleteFunc(words, func(w string) bool { return w == "" }), " ")
}

// The files hold what OpenCode 1.19.5 passed to a plugin.
func TestRecordedPayloads(t *testing.T) {
	want := map[string]string{
		"edit":       "begin; edit ok /project/b.txt",
		"edit-fail":  "begin; edit error msg_2bf7560dd001OvC0P64fq5FpAF /project/b.txt",
		"interrupt":  "begin; alive; idle; shell interrupted; idle",
		"mcp":        "begin; other ok",
		"parallel":   `begin; begin; shell ok exit=0 ""; shell ok exit=0 ""`,
		"patch":      "begin; edit ok h.txt",
		"read":       "begin; read ok /project/b.txt",
		"read-fail":  "begin; read error msg_2bf756542001GV5Ts77AB28f84 /project/missing.txt",
		"session":    "start; prompt go; idle; ignored",
		"shell-fail": `begin; shell error exit=3 "out\nerr\n"`,
		"shell-pass": `begin; shell ok exit=0 "out\nerr\n"`,
		"subagent":   `start; prompt go; begin; start child; prompt inner; begin; shell ok exit=0 ""; idle; spawn ok ses_d4081b660ffesaqsgk8uQrjzeJ; idle; ignored`,
		"timeout":    "begin; shell interrupted",
		"write":      "begin; edit ok /project/b.txt",
	}
	for name, want := range want {
		var payloads []json.RawMessage
		data, err := os.ReadFile(filepath.Join("testdata", name+".json"))
		if err := errors.Join(err, json.Unmarshal(data, &payloads)); err != nil {
			t.Fatal(err)
		}
		var got []string
		for _, payload := range payloads {
			got = append(got, told(string(payload)))
		}
		if got := strings.Join(got, "; "); got != want {
			t.Errorf("%s:\n got %s\nwant %s", name, got, want)
		}
	}
}

func TestOtherPayloads(t *testing.T) {
	after := func(tool, args, output string) string {
		return `{"hook":"tool.execute.after","directory":"/p","input":{"sessionID":"s","callID":"c","tool":"` + tool + `","args":` + args + `},"output":` + output + `}`
	}
	failed := func(message string) string {
		return `{"hook":"event","input":{"type":"message.part.updated","properties":{"sessionID":"s","part":{"type":"tool","tool":"bash","callID":"c","state":{"status":"error","input":{},"error":"` + message + `"}}}}}`
	}
	message := func(parts string) string {
		return `{"hook":"chat.message","input":{"sessionID":"s"},"output":{"parts":[` + parts + `]}}`
	}
	for payload, want := range map[string]string{
		after("bash", `{"command":"x","workdir":"sub"}`, `{"output":"x","metadata":{"exit":1,"outputPath":"/all"}}`): `shell error /all exit=1 "x" in /p/sub`,
		after("bash", `{"command":"x"}`, `{"output":"x","metadata":{"exitCode":1}}`):                                 "gap call=true metadata.exit",
		after("bash", `{"command":"x"}`, `{"output":"x","metadata":{"exit":"1"}}`):                                   "gap call=true metadata.exit",
		after("write", `{"filePath":"a"}`, `{"result":"x"}`):                                                         "gap call=true output",
		after("write", `{"target":"a"}`, `{"output":"x"}`):                                                           "other ok",
		after("db_query", `{}`, `{"content":[],"isError":true}`):                                                     "other error",
		after("task", `{}`, `{"output":"","metadata":{"sessionId":"kid","background":true}}`):                        "spawn background kid",
		after("", `{}`, `{"output":""}`):                                                                             "gap call=true tool",

		failed("The user rejected permission to use this specific tool call."): "shell denied",
		failed("Tool execution aborted"):                                       "shell interrupted",

		message(`{"type":"text","text":"a file","synthetic":true},{"type":"text","text":"go"}`): "prompt go",
		message(`{"type":"text","text":"<task id=\"kid\" state=","synthetic":true}`):            "prompt task kid",
		message(`{"type":"text","text":"an answer","ignored":true}`):                            "ignored",

		`{"hook":"command.execute.before","input":{"command":"chronos","arguments":"diff 1"}}`: "command chronos diff 1",
		`{"hook":"tool.execute.around","input":{"tool":"bash"}}`:                               "gap call=true",
		`{"hook_event_name":"Stop"}`:                                                           "foreign",
	} {
		if got := told(payload); got != want {
			t.Errorf("%s:\n got %s\nwant %s", payload, got, want)
		}
	}
}

func TestOutputLosesWhatOpenCodeAdded(t *testing.T) {
	for text, want := range map[string]event.Output{
		"a\n": {Head: "a\n"},
		"a\n" + endNotice + "User aborted the command\n</shell_metadata>": {Head: "a\n"},
		cutNotice + "/all\n\nart of a line\nlast\n":                       {Tail: "last\n", Cut: true},
	} {
		if got := (Adapter{}).Output(event.Outcome{Text: text}); got != want {
			t.Errorf("%q: got %+v, want %+v", text, got, want)
		}
	}
}

func TestPromptsAndInputsComeFromTheDatabase(t *testing.T) {
	if _, err := exec.LookPath(Reader); err != nil {
		t.Skip(err)
	}
	file, now := filepath.Join(t.TempDir(), "opencode.db"), time.Now()
	if out, err := exec.Command(Reader, file, fmt.Sprintf(`PRAGMA synchronous = OFF;
		CREATE TABLE message (id TEXT, time_created INTEGER, data TEXT); CREATE TABLE part (id TEXT, message_id TEXT, data TEXT);
		INSERT INTO message VALUES ('m1', %d, '{"role":"user"}');
		INSERT INTO part VALUES ('p1', 'm1', '{"type":"text","text":"two\nlines"}'), ('p2', 'm1', '{"type":"text","text":"a note","synthetic":true}'),
			('p3', 'it''s', '{"type":"tool","state":{"input":{"command":"make"}}}')`, now.UnixMilli())).CombinedOutput(); err != nil {
		t.Fatal(err, string(out))
	}
	hash := timeline.Hash([]byte("two\nlines"))
	turns := []timeline.Turn{{Time: now, Prompt: timeline.Text{Hash: hash}}, {Time: now, Prompt: timeline.Text{Hash: "gone"}}}
	if got := (Adapter{}).Prompts(file, turns); len(got) != 1 || got[hash] != "two\nlines" {
		t.Errorf("the prompts are %q", got)
	}
	if got := (Adapter{}).Inputs(file, &timeline.Step{MessageID: "it's"}); len(got) != 1 || string(got[0]) != `{"command":"make"}` {
		t.Errorf("the inputs are %s", got)
	}
}
