package testscripts

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/diff"
	"github.com/rogpeppe/go-internal/txtar"

	"timemachine/internal/session/timeline"
	"timemachine/internal/testkit/testkit"
)

// What the streams' commands did to the files, without their waiting.
var (
	effectsAtStart = map[string]string{
		"echo part > part.txt; sleep 25":                         "echo part > part.txt",
		"echo started; echo part > part.txt; sleep 25; echo end": "echo part > part.txt",
		"echo 3 > three.txt; sleep 1":                            "echo 3 > three.txt",
	}
	effectsAtEnd = map[string]string{
		"sleep 1; echo bg > bg.txt; echo bgdone": ":",
		"sleep 1.5; cd sub && pwd":               "echo bg > bg.txt",
	}
	plainEffect = regexp.MustCompile(`echo \w+ >>? \w+\.txt|^(touch|rm) [\w/]+\.txt$`)
	// plainRead matches the tools for which the plugin registers no PreToolUse hook.
	plainRead = regexp.MustCompile(`\b(Read|Grep|Glob)\b`)
)

const firstFiles = `mkdir sub; printf 'alpha\nbeta\ngamma\n' > a.txt; echo one > sub/b.txt; echo x > locked.txt
echo '{"cells":[]}' > nb.ipynb; git init -q; git add .; git commit -qm first`

func TestEveryStreamReplays(t *testing.T) {
	expected, err := txtar.ParseFile("testdata/payloads/steps.txtar")
	if err != nil {
		t.Fatal(err)
	}
	streams, _ := filepath.Glob("testdata/payloads/*.jsonl")
	if len(streams) != len(expected.Files) {
		t.Fatalf("%d streams, but steps for %d", len(streams), len(expected.Files))
	}
	comments := regexp.MustCompile(`(?m)^#.*\n`)
	for _, want := range expected.Files {
		run := func(t *testing.T, matcher bool) {
			t.Parallel()
			r := &replay{T: t, Scratch: testkit.New(t), began: map[string]string{}, matcher: matcher}
			r.shell(r.Project, firstFiles)
			r.play(filepath.Join("testdata", "payloads", want.Name+".jsonl"))
			if d := diff.Diff("want", comments.ReplaceAll(want.Data, nil), "got", r.describe()); d != nil {
				t.Errorf("%s", d)
			}
			for _, root := range append(r.worktrees, r.Project) {
				r.shell(r.Store(root), "git --git-dir shadow.git fsck --strict && { ! test -e trouble.jsonl || ! cat trouble.jsonl; }")
			}
		}
		t.Run(want.Name, func(t *testing.T) { run(t, false) })
		if plainRead.Match(want.Data) {
			t.Run(want.Name+"-with-matcher", func(t *testing.T) { run(t, true) })
		}
	}
}

// replay plays the host: it sends a stream and does to the files what its calls did.
type replay struct {
	*testing.T
	*testkit.Scratch
	sessions, agents, worktrees []string
	began                       map[string]string // each call's folder
	matcher                     bool              // leave out the events that the plugin's matcher does
}

type payload struct {
	Name    string `json:"hook_event_name"`
	Session string `json:"session_id"`
	Agent   string `json:"agent_id"`
	Cwd     string
	Tool    string `json:"tool_name"`
	ID      string `json:"tool_use_id"`
	Input   struct {
		Command, Content string
		File             string `json:"file_path"`
		Notebook         string `json:"notebook_path"`
		Old              string `json:"old_string"`
		New              string `json:"new_string"`
	} `json:"tool_input"`
}

func (r *replay) check(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r *replay) shell(dir, line string, args ...string) {
	r.Helper()
	cmd := exec.Command("/bin/sh", append([]string{"-ec", line}, args...)...)
	cmd.Dir, cmd.Env = dir, r.Env()
	if out, err := cmd.CombinedOutput(); err != nil {
		r.Fatalf("%s: %v\n%s", line, err, out)
	}
}

func (r *replay) play(stream string) {
	data, err := os.ReadFile(stream)
	r.check(err)
	for line := range bytes.Lines(bytes.ReplaceAll(data, []byte("/home/user"), []byte(r.Work))) {
		var e payload
		r.check(json.Unmarshal(line, &e))
		r.meet(e)
		if r.matcher && e.Name == "PreToolUse" && plainRead.FindString(e.Tool) == e.Tool {
			continue
		}
		if e.Name == "PostToolUse" || e.Name == "PostToolUseFailure" {
			r.finish(e)
		}
		cmd := r.Command("tm-record")
		cmd.Dir, cmd.Stdin = e.Cwd, bytes.NewReader(line)
		cmd.Env = append(cmd.Env, "CLAUDECODE=1", "CLAUDE_PROJECT_DIR="+r.Project)
		if out, err := cmd.CombinedOutput(); err != nil || len(out) > 0 {
			r.Fatalf("%s: %v\n%s", e.Name, err, out)
		}
		if e.Name == "PreToolUse" {
			r.began[e.ID] = e.Cwd
			if effect := effectsAtStart[e.Input.Command]; effect != "" {
				r.shell(e.Cwd, effect)
			}
		}
	}
}

// meet notes what is new in an event, and makes the worktree that it comes from.
func (r *replay) meet(e payload) {
	if !slices.Contains(r.sessions, e.Session) {
		r.sessions = append(r.sessions, e.Session)
	}
	if e.Agent != "" && !slices.Contains(r.agents, e.Agent) {
		r.agents = append(r.agents, e.Agent)
	}
	if filepath.Base(filepath.Dir(e.Cwd)) == "worktrees" && !slices.Contains(r.worktrees, e.Cwd) {
		r.worktrees = append(r.worktrees, e.Cwd)
		r.shell(r.Project, `git worktree add -q "$0"`, e.Cwd)
	}
}

func (r *replay) finish(e payload) {
	switch in := e.Input; e.Tool {
	case "Bash":
		if effect := cmp.Or(effectsAtEnd[in.Command], plainEffect.FindString(in.Command)); effect != "" && effectsAtStart[in.Command] == "" {
			r.shell(r.began[e.ID], effect)
		}
	case "Write":
		r.check(os.WriteFile(in.File, []byte(in.Content), 0o644))
	case "Edit":
		text, err := os.ReadFile(in.File)
		r.check(err)
		r.check(os.WriteFile(in.File, bytes.Replace(text, []byte(in.Old), []byte(in.New), 1), 0o644))
	case "NotebookEdit":
		r.check(os.WriteFile(in.Notebook, []byte(`{"cells":["print(2)"]}`), 0o644))
	case "mcp__stub__save":
		r.shell(r.Project, "echo hi > saved.txt")
	}
}

func (r *replay) describe() []byte {
	var out bytes.Buffer
	for i, id := range r.sessions {
		fmt.Fprintf(&out, "session %d\n", i+1)
		r.describeSteps(&out, r.steps(r.Project, id))
		for _, root := range r.worktrees {
			if steps := r.steps(root, id); len(steps) > 0 {
				fmt.Fprintf(&out, "session %d in %s\n", i+1, filepath.Base(root))
				r.describeSteps(&out, steps)
			}
		}
	}
	return out.Bytes()
}

func (r *replay) steps(root, id string) []timeline.Step {
	steps, err := (&timeline.Session{ID: id, Dir: filepath.Join(r.Store(root), "sessions", id)}).Steps()
	r.check(err)
	return steps
}

func (r *replay) describeSteps(out *bytes.Buffer, steps []timeline.Step) {
	letter := func(agent string) string { return string(rune('a' + slices.Index(r.agents, agent))) }
	for i, step := range steps {
		words := []string{fmt.Sprint(step.N)}
		add := func(when bool, word string) {
			if when {
				words = append(words, word)
			}
		}
		if add(step.Kind != timeline.Tool, string(step.Kind)); step.Kind == timeline.Tool {
			add(true, fmt.Sprint("t", step.Turn))
			add(step.Agent != "", letter(step.Agent))
			add(true, step.Tool+" "+string(step.Status))
		}
		if step.Exit != nil {
			add(true, fmt.Sprint(*step.Exit))
		}
		add(step.Cwd != "" && step.Worktree == "", "in "+step.Cwd)
		for _, file := range step.Files {
			add(true, file.Change+":"+file.Name())
		}
		add(step.Spawned != "", "spawned:"+letter(step.Spawned))
		add(step.Worktree != "", "worktree:"+filepath.Base(step.Worktree))
		add(step.Approximate, "approximate")
		add(step.Torn, "torn")
		add(step.SnapshotError != "", "error:"+step.SnapshotError)
		add(step.FilesTotal > 0 && (step.Snapshot == step.Before || step.Before != steps[i-1].Snapshot), "out of sequence")
		fmt.Fprintln(out, strings.Join(words, " "))
	}
}
