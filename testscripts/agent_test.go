package testscripts

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
)

var eventNames = map[string]string{
	"start": "SessionStart", "end": "SessionEnd", "prompt": "UserPromptSubmit", "stop": "Stop", "substop": "SubagentStop",
	"pre": "PreToolUse", "post": "PostToolUse", "fail": "PostToolUseFailure", "denied": "PermissionDenied", "batch": "PostToolBatch",
}

// message is an event as a script words it.
type message struct {
	tool, id string
	options  map[string]string
	input    map[string]any
	fields   map[string]any
}

func parseMessage(ts *testscript.TestScript, args []string) *message {
	m := &message{options: map[string]string{}, input: map[string]any{}, fields: map[string]any{}}
	for _, arg := range args {
		key, text, ok := strings.Cut(arg, "=")
		if !ok || key == "" {
			ts.Fatalf("%q is not key=value", arg)
		}
		key, raw := strings.CutSuffix(key, ":")
		if file, ok := strings.CutPrefix(text, "@"); ok {
			text = ts.ReadFile(file)
		} else if !raw {
			text = unescape(text)
		}
		var value any = text
		if raw {
			value = json.RawMessage(text)
		} else if key == "file_path" || key == "notebook_path" {
			value = ts.MkAbs(text)
		}
		switch key[0] {
		case '-':
			if !slices.Contains([]string{"-session", "-agent", "-prompt", "-id", "-out"}, key) {
				ts.Fatalf("unknown option %s", key)
			}
			m.options[key[1:]] = text
		case '.':
			m.fields[key[1:]] = value
		default:
			m.input[key] = value
		}
	}
	return m
}

func (m *message) text(key string) string {
	text, _ := m.input[key].(string)
	return text
}

func hook(ts *testscript.TestScript, args []string) {
	w, kind := worldOf(ts), args[0]
	switch {
	case kind == "raw":
		need(ts, args, 2)
		deliver(ts, ts.MkAbs(args[1]))
	case eventNames[kind] == "":
		ts.Fatalf("unknown event %q", kind)
	case kind == "prompt":
		need(ts, args, 2)
		m := parseMessage(ts, append([]string{".prompt=" + args[1]}, args[2:]...))
		if m.options["prompt"] == "" {
			w.prompts++
			ts.Setenv("PROMPT", fmt.Sprintf("typed%d", w.prompts))
		}
		m.send(ts, kind)
	case slices.Contains([]string{"pre", "post", "fail", "denied"}, kind), kind == "batch" && len(args) > 1 && !strings.Contains(args[1], "="):
		need(ts, args, 3)
		m := parseMessage(ts, args[3:])
		m.tool, m.id = args[1], args[2]
		if len(m.input) == 0 && w.inputs[m.id] != nil {
			m.input = w.inputs[m.id]
		}
		w.inputs[m.id] = m.input
		m.send(ts, kind)
	default:
		parseMessage(ts, args[1:]).send(ts, kind)
	}
}

func (m *message) send(ts *testscript.TestScript, kind string) {
	w, out := worldOf(ts), m.options["out"]
	session := cmp.Or(m.options["session"], ts.Getenv("SESSION"))
	event := map[string]any{
		"hook_event_name": eventNames[kind], "session_id": session, "cwd": ts.MkAbs("."),
		"transcript_path": filepath.Join(w.Home, ".claude", "projects", "transcript.jsonl"),
		"prompt_id":       cmp.Or(m.options["prompt"], ts.Getenv("PROMPT")),
	}
	if agent := m.options["agent"]; agent != "" {
		event["agent_id"], event["agent_type"] = agent, "general-purpose"
	}
	toolCall := map[string]any{"tool_name": m.tool, "tool_use_id": m.id, "tool_input": m.input}
	if m.tool != "" && kind != "batch" {
		maps.Copy(event, toolCall)
	}
	switch kind {
	case "start":
		event["source"] = "startup"
		delete(event, "prompt_id")
	case "end":
		event["reason"] = "other"
	case "stop", "substop":
		event["last_assistant_message"] = cmp.Or(out, "Done.")
	case "post":
		event["tool_response"], event["duration_ms"] = m.response(out), 5
	case "fail":
		event["error"], event["is_interrupt"], event["duration_ms"] = cmp.Or(out, "Exit code 1"), false, 5
	case "denied":
		event["reason"] = cmp.Or(out, "Blocked")
	case "batch":
		event["tool_calls"] = []any{}
		if toolCall["tool_response"] = out; m.tool != "" {
			event["tool_calls"] = []any{toolCall}
		}
	}
	maps.Copy(event, m.fields)
	data, err := json.Marshal(event)
	ts.Check(err)
	file := filepath.Join(w.Work, ".tmp", "event.json")
	ts.Check(os.WriteFile(file, data, 0o644))
	deliver(ts, file)
	ts.Check(os.Remove(file))
}

// response has the shape that the host gives to each tool's.
func (m *message) response(out string) any {
	switch m.tool {
	case "Bash":
		return map[string]any{"stdout": out, "stderr": "", "interrupted": false}
	case "Read":
		return map[string]any{"type": "text", "file": map[string]any{"filePath": m.text("file_path"), "content": out}}
	case "Write":
		return map[string]any{"type": "create", "filePath": m.text("file_path"), "content": m.text("content"), "structuredPatch": []any{}}
	case "Edit":
		return map[string]any{"filePath": m.text("file_path"), "structuredPatch": []any{}}
	}
	return []any{map[string]any{"type": "text", "text": out}}
}

func deliver(ts *testscript.TestScript, file string) {
	const line = `CLAUDECODE=1 CLAUDE_PROJECT_DIR="$PROJECT" exec tm-record <"$0"`
	if err := ts.Exec("/bin/sh", "-c", line, file); err != nil || ts.ReadFile("stderr") != "" {
		ts.Fatalf("a hook must exit 0 with nothing on stderr; it ended with: %v", err)
	}
}

func bash(ts *testscript.TestScript, args []string) {
	m := parseMessage(ts, args[1:])
	m.tool, m.input["command"] = "Bash", args[0]
	m.call(ts, nil)
}

func call(ts *testscript.TestScript, args []string) {
	var action []string
	if i := slices.Index(args, "--"); i > 0 {
		args, action = args[:i], args[i+1:]
	}
	m := parseMessage(ts, args[1:])
	m.tool = args[0]
	m.call(ts, action)
}

func (m *message) call(ts *testscript.TestScript, action []string) {
	w := worldOf(ts)
	w.calls++
	m.id = cmp.Or(m.options["id"], fmt.Sprintf("toolu_%d", w.calls))
	m.send(ts, "pre")
	out, status := m.act(ts, action)
	m.options["out"] = cmp.Or(m.options["out"], out)
	if status == 0 {
		m.send(ts, "post")
	} else {
		m.options["out"] = fmt.Sprintf("Exit code %d\n%s", status, m.options["out"])
		m.send(ts, "fail")
	}
	m.send(ts, "batch")
}

func (m *message) act(ts *testscript.TestScript, action []string) (out string, status int) {
	path := m.text("file_path")
	if len(action) == 0 && m.tool == "Bash" {
		action = []string{"/bin/sh", "-c", m.text("command")}
	}
	switch {
	case len(action) > 0:
		status = run(ts, action)
		return ts.ReadFile("stdout") + ts.ReadFile("stderr"), status
	case m.tool == "Read":
		return ts.ReadFile(path), 0
	case m.tool == "Write":
		put(ts, path, []byte(m.text("content")))
	case m.tool == "Edit":
		before, after, found := strings.Cut(ts.ReadFile(path), m.text("old_string"))
		if !found || m.text("old_string") == "" {
			ts.Fatalf("%s does not hold old_string %q", path, m.text("old_string"))
		}
		put(ts, path, []byte(before+m.text("new_string")+after))
	}
	return "", 0
}
