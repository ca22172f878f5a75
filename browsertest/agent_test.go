//go:build browser

package browsertest

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"timemachine/internal/testkit/testkit"
)

const session = "7c41e9b2-5d0a-4f6e-9a13-0b8f2c6d4e71"

type object = map[string]any

// agent works in a scratch project, and tells tm-record as Claude Code would.
type agent struct {
	*testing.T
	*testkit.Scratch
	// subagent, if set, makes the calls.
	subagent       string
	prompts, calls int
}

func newAgent(t *testing.T, files map[string]string) *agent {
	a := &agent{T: t, Scratch: testkit.New(t)}
	a.Project = filepath.Join(a.Work, "shop")
	a.check(os.Mkdir(a.Project, 0o755))
	for path, text := range files {
		a.put(path, text)
	}
	a.event("SessionStart", object{"source": "startup"})
	return a
}

func (a *agent) check(err error) {
	a.Helper()
	if err != nil {
		a.Fatal(err)
	}
}

func (a *agent) put(path, text string) {
	path = filepath.Join(a.Project, path)
	a.check(os.MkdirAll(filepath.Dir(path), 0o755))
	a.check(os.WriteFile(path, []byte(text), 0o644))
}

func (a *agent) get(path string) string {
	text, err := os.ReadFile(filepath.Join(a.Project, path))
	a.check(err)
	return string(text)
}

func (a *agent) run(stdin []byte, program string, args ...string) {
	a.Helper()
	cmd := a.Command(program, args...)
	cmd.Stdin = bytes.NewReader(stdin)
	cmd.Env = append(cmd.Env, "TM_WATCH=false", "TM_RECORD_MODEL_OUTPUT=true", "TM_MAX_FILE_SIZE=1MiB")
	if out, err := cmd.CombinedOutput(); err != nil {
		a.Fatalf("%s %q: %v\n%s", program, args, err, out)
	}
}

func (a *agent) event(name string, parts ...object) {
	event := object{"hook_event_name": name, "session_id": session, "cwd": a.Project, "prompt_id": fmt.Sprint("p", a.prompts), "agent_id": a.subagent}
	for _, part := range parts {
		maps.Copy(event, part)
	}
	payload, err := json.Marshal(event)
	a.check(err)
	a.run(payload, "tm-record")
}

func (a *agent) prompt(text string) {
	a.event("Stop")
	a.prompts++
	a.event("UserPromptSubmit", object{"prompt": text})
}

// call records work as a call of tool. An error from it is the call's.
func (a *agent) call(tool string, input object, work func() (response any, err error)) {
	a.calls++
	call := object{"tool_name": tool, "tool_use_id": fmt.Sprint("call", a.calls), "tool_input": input}
	a.event("PreToolUse", call)
	if response, err := work(); err != nil {
		a.event("PostToolUseFailure", call, object{"error": err.Error()})
	} else {
		a.event("PostToolUse", call, object{"tool_response": response})
	}
}

func (a *agent) read(path string) {
	a.call("Read", object{"file_path": filepath.Join(a.Project, path)}, func() (any, error) { return a.get(path), nil })
}

func (a *agent) write(path, text string) {
	a.call("Write", object{"file_path": filepath.Join(a.Project, path), "content": text}, func() (any, error) {
		a.put(path, text)
		return "File created", nil
	})
}

func (a *agent) edit(path, from, to string) {
	a.call("Edit", object{"file_path": filepath.Join(a.Project, path), "old_string": from, "new_string": to}, func() (any, error) {
		a.put(path, strings.Replace(a.get(path), from, to, 1))
		return "File updated", nil
	})
}

// bash runs the line with this test's own environment, so that go finds its cache.
func (a *agent) bash(line string) {
	a.call("Bash", object{"command": line}, func() (any, error) {
		cmd := exec.Command("sh", "-c", line)
		cmd.Dir = a.Project
		out, err := cmd.CombinedOutput()
		if err != nil {
			return nil, fmt.Errorf("%s %d\n%s", "Exit code", cmd.ProcessState.ExitCode(), out)
		}
		return object{"stdout": string(out), "stderr": ""}, nil
	})
}

// report writes the page and returns its path.
func (a *agent) report(flags ...string) string {
	file := filepath.Join(a.Work, "report.html")
	a.run(nil, "tm", append([]string{"report", "-o", file}, flags...)...)
	return file
}
