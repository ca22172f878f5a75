//go:build host

package hosttest

import (
	"strings"
	"testing"
	"time"
)

// resumed types a command into the last session, in a new Claude Code.
func (h *Host) resumed(text string, exit int, flags ...string) string {
	h.t.Helper()
	r := h.Prompt(text, append(flags, "--continue")...)
	if r.Exit != exit {
		h.t.Fatalf("%s: want exit status %d, got %+v", text, exit, r)
	}
	return r.Stdout
}

// answer presses a key in a dialog, which ignores those that come as it opens.
func (s *Screen) answer(key string) {
	s.h.t.Helper()
	time.Sleep(time.Second)
	s.tmux("send-keys", key)
}

func TestRerunOfFileTools(t *testing.T) {
	t.Parallel()
	filler := strings.Repeat("more than a step keeps\n", 200)
	h := New(t, map[string]string{"app.txt": filler + "old\n"})
	h.Model.On("work",
		Use("Read", Input{"file_path": h.Abs("app.txt")}),
		Use("Edit", Input{"file_path": h.Abs("app.txt"), "old_string": "old", "new_string": "new" + strings.Repeat("!", 5000)}),
	)
	h.Work("work")
	requests := len(h.Model.Requests())

	wantText(t, h.resumed("/tm rerun 1", 0), "changed: 1 line added, 1 removed", "\n-old\n+new!", "recorded as step 3")
	wantText(t, h.resumed("/tm rerun 2", 3), "/tm rerun 2 --write")
	wantText(t, h.resumed("/tm rerun 2 --write", 0), "status ok → status error", "recorded as step 4")
	h.Write("app.txt", filler+"old\n")
	wantText(t, h.resumed("/tm rerun 1", 0), "\nidentical\n")
	wantText(t, h.resumed("/tm rerun 2 --write", 0), "\nidentical\n", "changed 1 file")
	h.WantSteps("baseline", "Read ok", "Edit ok M:app.txt", "rerun", "rerun", "rerun", "external M:app.txt", "rerun M:app.txt")
	if n := len(h.Model.Requests()) - requests; n != 0 {
		t.Errorf("reruns made %d requests to the model", n)
	}
}

func TestRerunRecoversAMaskedInputAndObeysADenyRule(t *testing.T) {
	t.Parallel()
	h := New(t, nil)
	h.Model.On("work",
		Bash("touch made; API_TOKEN=hunter2hunter2 sh -c 'echo ${#API_TOKEN} >> length'"),
		Use("Agent", Input{"description": "Count", "prompt": "count", "subagent_type": "general-purpose", "run_in_background": false}),
	)
	h.Model.On("count", Bash("API_TOKEN=hunter2hunter2 seq 2000; exit 3"))
	h.Work("work")

	wantText(t, h.resumed("/tm rerun 1 --write", 3, "--disallowedTools", "Bash(touch:*)"), "denies step 1")
	h.WantFiles(map[string]string{"made": "", "length": "14\n"})
	shown := h.resumed("/tm rerun 1 --write", 0)
	wantText(t, shown, "\nidentical\n")
	h.WantFiles(map[string]string{"made": "", "length": "14\n14\n"})
	wantText(t, h.resumed("/tm rerun 2 --write", 0), "\nidentical\n")
	wantText(t, h.Must("tm", "rerun", "2", "--write"), "\nidentical\n")
	h.WantSteps("baseline", "Bash ok A:length A:made", "Bash error", "Agent ok", "rerun M:length", "rerun", "rerun")
	wantNoText(t, shown+h.Must("tm", "log", "--json"), "hunter2")
	if r := h.Exec("grep", "-r", "hunter2", h.Home+"/.claude/time-machine"); r.Exit != 1 {
		t.Errorf("the store holds the secret: %+v", r)
	}
}

func TestRerunAsksAndKeepsTheShellWhereItIs(t *testing.T) {
	t.Parallel()
	h := New(t, map[string]string{"sub/a.txt": "a\n"})
	h.Model.On("work", Bash("cd sub"), Bash("echo x >> log"), Bash("cd .."), Use("Read", Input{"file_path": h.Abs("sub/a.txt")}))
	h.Model.On("where", Bash("echo here > mark"))
	h.Work("work")
	h.Flags = []string{"--settings", `{"permissions":{"ask":["Bash(echo x:*)"]}}`}
	wantText(t, h.resumed("/tm rerun 2 --write", 3), "needs approval")

	h.Flags = append(h.Flags, "--resume", h.Steps()[0].Session)
	screen := h.Open(120)
	screen.Submit("/tm rerun 2 --write")
	screen.Await("Run step 2 again: Bash echo x >> log?")
	screen.answer("Escape")
	screen.until("a second refusal", func(text string) bool { return strings.Count(text, "did not get it") == 2 })
	h.WantFiles(map[string]string{"sub/a.txt": "a\n", "sub/log": "x\n"})
	screen.Submit("/tm rerun 2 --write")
	screen.Await("Enter to select")
	screen.answer("Enter")
	screen.Await("recorded as step 5")

	// The host has read this file before, and must still hand over its text.
	for _, n := range []string{"6", "7"} {
		screen.Submit("/tm rerun 4")
		wantText(t, screen.Await("recorded as step "+n), "identical\n     recorded as step "+n)
	}
	screen.Submit("where")
	if !eventually(patience, func() bool { return len(h.Steps()) == 9 }) {
		t.Fatal("the last turn was not recorded")
	}
	h.WantFiles(map[string]string{"sub/a.txt": "a\n", "sub/log": "x\nx\n", "mark": "here\n"})
}

// The host answers the model's second Read of an unchanged file with a stub.
func TestRerunOfAReadInTheSessionThatMadeIt(t *testing.T) {
	t.Parallel()
	h := New(t, map[string]string{"a.txt": "a\n"})
	h.Model.On("read it", Use("Read", Input{"file_path": h.Abs("a.txt")}))
	screen := h.Open(120)
	screen.Submit("read it")
	screen.Await(Done)
	screen.Submit("/tm rerun 1")
	wantText(t, screen.Await("recorded as step 2"), "identical")

	screen.Submit("/clear")
	screen.until("a cleared screen", func(text string) bool { return !strings.Contains(text, "identical") })
	h.Write("a.txt", "b\n")
	screen.Submit("/tm rerun 1")
	wantText(t, screen.Await("recorded as step"), "-a\n", "+b\n")
}

func TestADenyRuleStopsARerunOnTheScreen(t *testing.T) {
	t.Parallel()
	h := New(t, nil)
	h.Model.On("work", Bash("touch made; echo 1 >> count"))
	h.Work("work")
	requests := len(h.Model.Requests())
	session, _, _ := strings.Cut(h.Must("tm", "log"), ":")
	h.Flags = []string{"--resume", session, "--settings", `{"permissions":{"deny":["Bash(touch:*)"]}}`}
	screen := h.Open(100)
	screen.Submit("/tm rerun 1 --write")
	screen.Await("denies step 1")
	h.WantFiles(map[string]string{"made": "", "count": "1\n"})
	if n := len(h.Model.Requests()) - requests; n != 0 {
		t.Errorf("the rerun made %d requests to the model", n)
	}
}
