package record

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"timemachine/internal/testkit/testkit"
)

func TestMain(m *testing.M) { os.Exit(testkit.Main(m)) }

// turns drives the built programs through one session.
type turns struct {
	*testing.T
	*testkit.Scratch
	hook string
	env  []string
}

func (s turns) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s turns) write(name, text string) {
	name = filepath.Join(s.Project, name)
	s.must(os.MkdirAll(filepath.Dir(name), 0o755))
	s.must(os.WriteFile(name, []byte(text), 0o644))
}

func (s turns) run(stdin, program string, args ...string) []byte {
	s.Helper()
	cmd := s.Command(program, args...)
	cmd.Env, cmd.Stdin = append(cmd.Env, s.env...), strings.NewReader(stdin)
	out, err := cmd.Output()
	s.must(err)
	return out
}

func (s turns) send(event, fields string) {
	s.Helper()
	s.run(fmt.Sprintf(`{"session_id":"s","cwd":%q,"hook_event_name":%q%s}`, s.Project, event, fields), s.hook)
}

// steps has a line for each step after the baseline.
func (s turns) steps() (lines string) {
	data, err := os.ReadFile(s.Store(s.Project) + "/sessions/s/steps.jsonl")
	s.must(err)
	for line := range strings.Lines(string(data)) {
		var step struct {
			Kind  string
			Turn  int
			Files []struct{ Path, Change string }
		}
		if s.must(json.Unmarshal([]byte(line), &step)); step.Kind != "baseline" {
			lines += fmt.Sprintln(step.Turn, step.Kind, step.Files)
		}
	}
	return lines
}

// A small project, whose turn ends with its snapshot, is the reference. In a large one the
// store is locked as the turn ends, so the hook cannot have waited and the scan comes late.
func TestTheEndOfATurnIsPutOffAndGivesTheSameSteps(t *testing.T) {
	const (
		ended = "1 tool [{agent A}]\n1 external [{gone/early D} {late A}]\n"
		call  = `,"prompt_id":"1","tool_name":"Bash","tool_use_id":"a","tool_input":{"command":"make"}`
	)
	for _, c := range []struct {
		files             int
		hook, watch, next string
	}{
		{0, "tm-record", "false", "prompt"},
		{600, "tm-record", "false", "prompt"},
		{600, "tm-hook", "true", "prompt"},
		{600, "tm-hook", "true", "nothing"},
		{600, "tm-record", "false", "a long wait"},
		{600, "tm-record", "false", "undo"},
	} {
		t.Run(fmt.Sprint(c), func(t *testing.T) {
			s := turns{t, testkit.New(t), c.hook, []string{"TM_WATCH=" + c.watch}}
			for i := range c.files {
				s.write(fmt.Sprint("many/", strings.Repeat("long", 55), i), "")
			}
			s.write("gone/early", "1")
			s.write("kept", "2")
			s.write("dir/f", "3")
			s.send("UserPromptSubmit", `,"prompt_id":"1","prompt":"go"`)
			s.send("PreToolUse", call)
			s.write("agent", "4")
			s.send("PostToolUse", call)
			s.write("late", "5")
			s.must(os.Remove(s.Project + "/gone/early"))

			lock, err := os.Open(s.Store(s.Project) + "/lock")
			s.must(err)
			if c.files > 0 {
				s.must(unix.Flock(int(lock.Fd()), unix.LOCK_EX))
			}
			if c.next == "a long wait" {
				s.env = append(s.env, "TM_TIMEOUT_SECONDS=1")
			}
			s.send("Stop", `,"prompt_id":"1"`)
			s.write("by/hand", "6")
			s.must(os.Remove(s.Project + "/kept"))
			s.must(os.Rename(s.Project+"/dir", s.Project+"/moved"))
			s.send("TurnEnd", "")
			if c.next == "a long wait" {
				time.Sleep(1500 * time.Millisecond)
			}
			s.must(lock.Close())

			want := ended
			switch c.next {
			case "prompt":
				s.send("UserPromptSubmit", `,"prompt_id":"2","prompt":"on"`)
				want += "2 external [{by/hand A} {kept D} {moved/f R}]\n"
			case "undo":
				s.run("", "tm", "undo", "--yes")
				want += "1 external [{by/hand A} {kept D} {moved/f R}]\n1 restore [{agent D}]\n"
			default:
				for deadline := time.Now().Add(time.Minute); s.steps() != want && time.Now().Before(deadline); {
					time.Sleep(5 * time.Millisecond)
				}
			}
			if got := s.steps(); got != want {
				t.Errorf("got the steps\n%swant\n%s", got, want)
			}
		})
	}
}
