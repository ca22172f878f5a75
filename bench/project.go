//go:build bench

package main

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"time"

	"timemachine/bench/try"
	"timemachine/internal/session/timeline"
	"timemachine/internal/testkit/testkit"
)

// project is a tree with a scratch home folder, and so a store, of its own.
type project struct {
	*testkit.Scratch
	tree    tree
	watch   bool                               // events go to the thin client, and else to tm-record with no resident recorder
	direct  bool                               // they go to the resident recorder from this process
	post    func(payload []byte) time.Duration // takes direct events while the plugin's relay runs
	session string
	env     []string
	calls   int
	events  int
	peak    int64 // the most memory that any command has taken
}

func (b *bench) coldProject(t tree, watch bool) *project { return b.projectIn(b.work, t, watch) }

func (b *bench) projectIn(dir string, t tree, watch bool) *project {
	p := &project{Scratch: try.Get(testkit.In(b.bin, try.Get(os.MkdirTemp(dir, "run-")))), tree: t, watch: watch, session: "first"}
	p.Project = t.root
	b.open[p.Work] = p
	return p
}

// project has its first snapshot behind it, and is shared between measures.
func (b *bench) project(t tree, watch bool) *project {
	p := b.open[t.name]
	if p == nil {
		p = b.coldProject(t, watch)
		b.open[t.name] = p
	}
	if p.watch = watch; !watch {
		p.Close()
	}
	p.hook("SessionStart", nil)
	p.edit()
	return p
}

func (p *project) prepare(program string, args ...string) *exec.Cmd {
	cmd := p.Command(program, args...)
	cmd.Env = append(cmd.Env, "CLAUDE_PROJECT_DIR="+p.Project, "TM_SESSION="+p.session, "TM_WATCH="+strconv.FormatBool(p.watch))
	cmd.Env = append(cmd.Env, "TM_TIMEOUT_SECONDS=300") // for a large first snapshot on a busy machine
	cmd.Env = append(cmd.Env, p.env...)
	return cmd
}

func (p *project) run(stdin []byte, program string, args ...string) outcome {
	cmd := p.prepare(program, args...)
	cmd.Stdin = bytes.NewReader(stdin)
	o := execute(cmd)
	p.peak = max(p.peak, o.memory)
	return o
}

func (p *project) tm(args ...string) outcome { return p.run(nil, "tm", args...) }

type fields = map[string]any

func (p *project) hook(name string, event fields) time.Duration {
	if event == nil {
		event = fields{}
	}
	event["hook_event_name"], event["session_id"], event["cwd"] = name, p.session, p.Project
	p.events++
	switch payload := try.Get(json.Marshal(event)); {
	case p.direct:
		return p.send(payload)
	case p.watch:
		return p.run(payload, "tm-hook").took
	default:
		return p.run(payload, "tm-record").took
	}
}

// call times the hooks before and after a tool does its work.
func (p *project) call(tool string, input fields, work func()) time.Duration {
	p.calls++
	event := fields{"tool_name": tool, "tool_input": input, "tool_use_id": fmt.Sprint("toolu_", p.calls)}
	var before time.Duration
	if tool != "Read" { // the plugin's matcher leaves it out
		before = p.hook("PreToolUse", event)
	}
	work()
	event["tool_response"] = fields{"filePath": p.tree.edited}
	took := before + p.hook("PostToolUse", event)
	// A hook exits 0 whatever happens, so only the timeline shows that it did its job.
	if step := p.lastStep(); step.CallID != event["tool_use_id"] || step.SnapshotError != "" || (tool == "Edit" || input["command"] == editing) && step.FilesTotal != 1 {
		try.Do(fmt.Errorf("a call of %s was not recorded properly; the last step is %+v", tool, step))
	}
	return took
}

func (p *project) edit() time.Duration {
	return p.call("Edit", fields{"file_path": p.tree.edited, "old_string": "old", "new_string": "new"}, p.tree.edit)
}

// editing is the command that stands for a change to the edited file.
const editing = "make generate"

func (p *project) command() time.Duration {
	return p.call("Bash", fields{"command": editing}, p.tree.edit)
}

func (p *project) read() time.Duration {
	return p.call("Read", fields{"file_path": p.tree.edited}, func() {})
}

// look is a call that changes nothing, though it could.
func (p *project) look() { p.call("Bash", fields{"command": "make"}, func() {}) }

// ownEdit is edit, after catching up, untimed, with what others have changed.
func (p *project) ownEdit() time.Duration {
	p.look()
	return p.edit()
}

func (p *project) ownCommand() time.Duration {
	p.look()
	return p.command()
}

// lengthen makes one real edit, and copies its step until the session has so many, the baseline included.
func (p *project) lengthen(steps int) {
	p.edit()
	model := p.lastStep()
	w := try.Get(p.timeline().Lock(context.Background()))
	for w.State.Last+1 < steps {
		step := model
		step.Parent, step.CallID = nil, fmt.Sprint("copy_", w.State.Last)
		try.Do(w.Append(&step))
	}
	try.Do(w.Close())
}

func (p *project) timeline() *timeline.Session {
	return &timeline.Session{ID: p.session, Dir: filepath.Join(p.Store(p.Project), "sessions", p.session)}
}

func (p *project) lastStep() (last timeline.Step) {
	try.Do(p.timeline().Backward(func(step *timeline.Step) bool { last = *step; return false }))
	return last
}
