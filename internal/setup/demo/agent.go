package demo

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

type object = map[string]any

// call is one tool call of the scripted agent.
type call interface {
	request(s *Stage) (tool string, input object)
	// do does the work, and returns the event that reports it with that event's own fields.
	do(ctx context.Context, s *Stage) (event string, fields object, err error)
}

// edit replaces text in a file, as the Edit tool does.
type edit struct{ file, from, to string }

func (e edit) request(s *Stage) (string, object) {
	return "Edit", object{"file_path": filepath.Join(s.Project, e.file), "old_string": e.from, "new_string": e.to}
}

func (e edit) do(_ context.Context, s *Stage) (string, object, error) {
	path := filepath.Join(s.Project, e.file)
	text, err := os.ReadFile(path)
	if err != nil {
		return "", nil, err
	}
	err = os.WriteFile(path, []byte(strings.Replace(string(text), e.from, e.to, 1)), 0o644)
	return "PostToolUse", object{"tool_response": object{"filePath": path}}, err
}

// bash runs a shell line, as the Bash tool does.
type bash string

func (b bash) request(*Stage) (string, object) { return "Bash", object{"command": string(b)} }

func (b bash) do(ctx context.Context, s *Stage) (string, object, error) {
	out, err := s.command(ctx, "sh", "-c", string(b)).CombinedOutput()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok && exit.Exited() {
		return "PostToolUseFailure", object{"error": fmt.Sprintf("Exit code %d\n%s", exit.ExitCode(), out)}, nil
	}
	return "PostToolUse", object{"tool_response": object{"stdout": string(out)}}, err
}

// record plays the turns, and tells tm-record what Claude Code's hooks would.
// It leaves out SessionStart, which would start a clean-up that outlives the demo.
func (s *Stage) record(ctx context.Context, turns ...turn) error {
	for _, t := range turns {
		s.turns++
		prompt := object{"prompt_id": fmt.Sprint("prompt-", s.turns)}
		if err := s.send(ctx, "UserPromptSubmit", prompt, object{"prompt": t.prompt}); err != nil {
			return err
		}
		for j, c := range t.calls {
			if err := s.recordCall(ctx, c, fmt.Sprintf("call-%d-%d", s.turns, j), prompt); err != nil {
				return err
			}
		}
		if err := s.send(ctx, "Stop", prompt); err != nil {
			return err
		}
	}
	return nil
}

func (s *Stage) recordCall(ctx context.Context, c call, id string, prompt object) error {
	tool, input := c.request(s)
	request := object{"tool_name": tool, "tool_input": input, "tool_use_id": id}
	if err := s.send(ctx, "PreToolUse", prompt, request); err != nil {
		return err
	}
	start := time.Now()
	event, fields, err := c.do(ctx, s)
	if err != nil {
		return err
	}
	return s.send(ctx, event, prompt, request, fields, object{"duration_ms": time.Since(start).Milliseconds()})
}

func (s *Stage) send(ctx context.Context, name string, parts ...object) error {
	event := object{"hook_event_name": name, "session_id": session, "cwd": s.Project}
	for _, part := range parts {
		maps.Copy(event, part)
	}
	data, err := json.Marshal(event)
	if err != nil {
		return err
	}
	cmd := s.command(ctx, filepath.Join(s.bin, "tm-record"))
	cmd.Stdin = bytes.NewReader(data)
	_, err = output(cmd)
	return err
}
