// Package stresstest holds the built programs to their promises under failed
// writes, kills, crowds and random histories. It has no code but tests.
package stresstest

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"timemachine/internal/testkit/testkit"
)

func TestMain(m *testing.M) { os.Exit(testkit.Main(m)) }

const session = "s1"

// project is a scratch project and the test that it reports to.
type project struct {
	*testing.T
	*testkit.Scratch
	// doing says where a long test is, for its failure to tell.
	doing string
	// env is added to the environment of every program.
	env []string
}

// Command prepares one of the built programs to run in the project.
func (p *project) Command(program string, args ...string) *exec.Cmd {
	cmd := p.Scratch.Command(program, args...)
	cmd.Env = append(cmd.Env, p.env...)
	return cmd
}

// newProject prefers a folder in memory: a kill cannot tell it from a disk, and syncs cost nothing there.
func newProject(t *testing.T) *project {
	bin := testkit.Dir(t)
	work, err := os.MkdirTemp("/dev/shm", "tm-stress-")
	if err != nil {
		return &project{T: t, Scratch: testkit.New(t)}
	}
	p := &project{T: t}
	t.Cleanup(func() { _ = os.RemoveAll(work) })
	work, err = filepath.EvalSymlinks(work)
	p.check(err)
	p.Scratch, err = testkit.In(bin, work)
	p.check(err)
	t.Cleanup(p.Close)
	return p
}

func (p *project) failf(format string, args ...any) {
	p.Helper()
	p.Fatalf("%s: %s", p.doing, fmt.Sprintf(format, args...))
}

func (p *project) check(err error) {
	p.Helper()
	if err != nil {
		p.failf("%v", err)
	}
}

// outcome is how a program ended. The code of one that was killed is -1.
type outcome struct {
	code           int
	stdout, stderr string
}

func (o outcome) String() string { return fmt.Sprintf("exit %d\n%s%s", o.code, o.stdout, o.stderr) }

func run(cmd *exec.Cmd) outcome {
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); cmd.ProcessState == nil {
		return outcome{code: -1, stderr: err.Error()}
	}
	return outcome{cmd.ProcessState.ExitCode(), stdout.String(), stderr.String()}
}

func (p *project) must(cmd *exec.Cmd) outcome {
	p.Helper()
	o := run(cmd)
	if o.code != 0 {
		p.failf("%s %q: %v", filepath.Base(cmd.Path), cmd.Args[1:], o)
	}
	return o
}

// The events around a call.
const (
	callBegins = "PreToolUse"
	callEnds   = "PostToolUse"
)

// hook prepares the recorder for an event of a Bash call, or of a Write if a file is named.
func (p *project) hook(event, id, file string) *exec.Cmd {
	tool, input := "Bash", map[string]string{"command": "make " + id}
	if file != "" {
		tool, input = "Write", map[string]string{"file_path": p.path(file)}
	}
	payload, err := json.Marshal(map[string]any{
		"hook_event_name": event, "session_id": session, "cwd": p.Project,
		"tool_name": tool, "tool_use_id": id, "tool_input": input,
	})
	p.check(err)
	cmd := p.Command("tm-record")
	cmd.Stdin = bytes.NewReader(payload)
	return cmd
}

// call records what change does as one Bash step.
func (p *project) call(id string, change func()) {
	p.Helper()
	p.must(p.hook(callBegins, id, ""))
	change()
	p.must(p.hook(callEnds, id, ""))
}

// step is the documented record, so that a change to it is noticed.
type step struct {
	N                      int
	Kind, Status, Snapshot string
	Before                 string
	Approximate            bool
	CallID                 string `json:"call_id"`
	SnapshotError          string `json:"snapshot_error"`
	Files                  []struct{ Path, Change string }
}

// steps reads the timeline, in which no number may be missing and no call may be twice.
func (p *project) steps() []step {
	p.Helper()
	var steps []step
	calls := map[string]bool{}
	for line := range strings.Lines(p.must(p.Command("tm-log", "--json", "--all")).stdout) {
		var s step
		p.check(json.Unmarshal([]byte(line), &s))
		if len(steps) > 0 && s.N != steps[len(steps)-1].N+1 || calls[s.CallID] {
			p.failf("%+v follows %+v", s, steps)
		}
		steps, calls[s.CallID] = append(steps, s), s.CallID != ""
	}
	return steps
}

func (p *project) shadow(args ...string) *exec.Cmd {
	cmd := exec.Command("git", append([]string{"--git-dir", filepath.Join(p.Store(p.Project), "shadow.git")}, args...)...)
	cmd.Dir, cmd.Env = p.Project, p.Env()
	return cmd
}

func (p *project) fsck() {
	p.Helper()
	p.must(p.shadow("fsck", "--strict", "--no-dangling"))
}

// kept returns the objects that the store's refs keep.
func (p *project) kept() map[string]bool {
	p.Helper()
	ids := map[string]bool{}
	for id := range strings.FieldsSeq(p.must(p.shadow("rev-list", "--objects", "--no-object-names", "--all")).stdout) {
		ids[id] = true
	}
	return ids
}

// sound has git check the store, and that every step names snapshots that it keeps.
func (p *project) sound() []step {
	p.Helper()
	p.fsck()
	steps, kept := p.steps(), p.kept()
	for _, s := range steps {
		if s.Snapshot != "" && !kept[s.Snapshot] || s.Before != "" && !kept[s.Before] {
			p.failf("no ref keeps a snapshot of %+v", s)
		}
	}
	return steps
}
