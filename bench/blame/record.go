//go:build bench

package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"

	"timemachine/bench/try"
	"timemachine/internal/session/timeline"
	"timemachine/internal/testkit/testkit"
)

const session = "planted"

// recording is a case as a session. The project is left as the failing run found it.
type recording struct {
	planted
	Dir         string `json:"-"`
	Passed      int    `json:"passing_step"`
	CulpritStep int    `json:"culprit_step"`
	Failed      int    `json:"failing_step"`
	Output      string `json:"output"` // the failing run's, whole
}

// recorded returns the session kept under name, and records it first if need be.
func (b *bench) recorded(p project, name string, steps func(*testkit.Scratch) recording) recording {
	if b.again {
		try.Do(os.RemoveAll(b.path(p, name)))
	}
	r := cached(b.path(p, name, "case.json"), func() recording {
		progress("%s: recording case %s", p.short(), name)
		s := b.checkout(p, name)
		defer s.Close()
		b.hook(s, "SessionStart", fields{"source": "startup"})
		return steps(s)
	})
	r.Dir = b.path(p, name)
	return r
}

func (b *bench) record(p project, n int, c planted) recording {
	return b.recorded(p, strconv.Itoa(n), func(s *testkit.Scratch) recording {
		r := recording{planted: c}
		r.Passed, _ = b.test(s, p.command, timeline.OK)
		for _, e := range c.Edits {
			text := e.apply(string(try.Get(os.ReadFile(filepath.Join(s.Project, e.Path)))))
			if step := b.write(s, e.Path, []byte(text)); e.Path == c.Culprit {
				r.CulpritStep = step
			}
		}
		r.Failed, r.Output = b.test(s, p.command, timeline.Error)
		return r
	})
}

func (b *bench) command(s *testkit.Scratch, program string, args ...string) *exec.Cmd {
	cmd := s.Command(program, args...)
	cmd.Env = b.env(s)
	return cmd
}

// test runs the tests as a step, which must end in one of the wanted ways.
func (b *bench) test(s *testkit.Scratch, command string, want ...timeline.Status) (n int, text string) {
	out, err := b.command(s, "tm", "run", "--", command).CombinedOutput()
	step := lastStep(s)
	if step.Target != command || !slices.Contains(want, step.Status) || step.SnapshotError != "" {
		try.Do(fmt.Errorf("in %s, %q was not recorded as %s (exit: %v); the last step is %+v\n%s", s.Project, command, want, fmt.Sprint(err), step, out))
	}
	return step.N, string(out)
}

type fields = map[string]any

func (b *bench) hook(s *testkit.Scratch, name string, event fields) {
	event["hook_event_name"], event["session_id"], event["cwd"] = name, session, s.Project
	cmd := b.command(s, "tm-record")
	cmd.Stdin = bytes.NewReader(try.Get(json.Marshal(event)))
	output(cmd)
}

// write gives a file new text between the hooks of a Write call.
func (b *bench) write(s *testkit.Scratch, name string, text []byte) (n int) {
	path, id := filepath.Join(s.Project, name), fmt.Sprint("toolu_", lastStep(s).N)
	event := fields{"tool_name": "Write", "tool_use_id": id, "tool_input": fields{"file_path": path, "content": string(text)}}
	b.hook(s, "PreToolUse", event)
	put(s.Project, name, text)
	event["tool_response"] = fields{"filePath": path}
	b.hook(s, "PostToolUse", event)
	// A hook exits 0 whatever happens, so only the timeline shows that it did its job.
	step := lastStep(s)
	if step.CallID != id || step.FilesTotal != 1 {
		try.Do(fmt.Errorf("the edit of %s was not recorded properly; the last step is %+v", path, step))
	}
	return step.N
}

func lastStep(s *testkit.Scratch) (last timeline.Step) {
	steps := timeline.Session{ID: session, Dir: filepath.Join(s.Store(s.Project), "sessions", session)}
	try.Do(steps.Backward(func(step *timeline.Step) bool { last = *step; return false }))
	return last
}
