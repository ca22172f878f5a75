//go:build host

package hosttest

import (
	"os"
	"regexp"
	"strings"
	"testing"
)

// gone waits for the text to leave the screen.
func (s *Screen) gone(text string) {
	s.h.t.Helper()
	s.until("a screen without "+text, func(shown string) bool { return !strings.Contains(shown, text) })
}

func TestThePaneAndTheStatusLineFollowTheSteps(t *testing.T) {
	t.Parallel()
	h := New(t, nil)
	gate := h.Home + "/gate"
	h.Model.On("work", Bash("echo 1 > one"), Bash("until [ -e ~/gate ]; do sleep 0.1; done; exit 3"))
	screen := h.Open(100)
	screen.Await("tm · nothing recorded")
	screen.Submit("/tm-pane")
	screen.Await("Waiting for the first step.")

	screen.Submit("work")
	screen.Await("tm 1 · 2 snaps · ")
	screen.Await("turn 1")
	h.Write(gate, "")
	screen.Await(Done)
	text := screen.Await("tm 2 · 2 snaps")
	if !regexp.MustCompile(`tm 2 · 2 snaps · \d+ms`).MatchString(text) {
		t.Errorf("the status line has no average:\n%s", text)
	}
	wantText(t, text, strings.TrimSpace(h.Must("tm", "status", "--line")))

	h.Must("tm", "snap", "-m", "from another terminal")
	screen.Await("from another terminal")
	if styled := screen.Styled(); !regexp.MustCompile(`\x1b\[(31|91|38;[0-9;]+)m[^\x1b]*exit 3`).MatchString(styled) {
		t.Errorf("the failure has no colour:\n%q", strings.TrimSpace(styled))
	}
	screen.Submit("/tm-pane")
	screen.gone("from another terminal")
	screen.Submit("/clear")
	screen.Await("tm · nothing recorded")
	if h.Model.Heard("snaps") || h.Model.Heard("Waiting for the first step") {
		t.Error("the pane or the status line reached the model")
	}
}

func TestThePaneOpensInTheMiddleOfATurn(t *testing.T) {
	t.Parallel()
	h := New(t, nil)
	h.Model.On("work", Bash("echo 1 > one"), Bash("until [ -e ~/gate ]; do sleep 0.1; done"))
	screen := h.Open(140)
	screen.Submit("work")
	screen.Await("tm 1 · ")
	screen.Submit("/tm-pane")
	screen.Await("… running")
	h.Write(h.Home+"/gate", "")
	screen.Await("3 steps")
	screen.Await(Done)
	if h.Model.Heard("baseline") {
		t.Error("the pane reached the model")
	}
}

func TestAnAnswerFitsBesideTheDockedPane(t *testing.T) {
	t.Parallel()
	h := New(t, nil)
	h.Model.On("work", Bash("echo "+strings.Repeat("word ", 40)+"; exit 3"))
	screen := h.Open(140)
	screen.Submit("work")
	screen.Await(Done)
	screen.Submit("/tm-pane")
	screen.Await("│ session ")
	screen.Submit("/tm log --failed")
	text := screen.Await("time-machine: /tm log --failed")
	if !regexp.MustCompile(`(?m)^ +└─ 1 Bash  echo word[^│\n]*✗ exit 3 *│`).MatchString(text) {
		t.Errorf("the step is not on one line beside the pane:\n%s", strings.TrimSpace(text))
	}
}

func TestChronosRollsBackAtOnce(t *testing.T) {
	t.Parallel()
	h := New(t, map[string]string{"app.txt": "old\n"})
	h.Model.On("change it", Bash("echo new > app.txt"))
	h.Work("change it")
	requests := len(h.Model.Requests())
	wantText(t, h.resumed("/chronos", 0), "Bash")
	wantText(t, h.resumed("/chronos help", 0), "rollback")
	h.resumed("/chronos rollback latest", 0)
	h.WantFiles(map[string]string{"app.txt": "old\n"})
	if n := len(h.Model.Requests()) - requests; n != 0 {
		t.Errorf("/chronos made %d requests to the model", n)
	}
}

func TestEscAndNoCloseTheOpenCall(t *testing.T) {
	t.Parallel()
	h := New(t, nil)
	h.Flags = []string{"--settings", `{"permissions":{"ask":["Bash(touch:*)"]}}`}
	h.Model.On("take long", Bash("echo 1 > begun; sleep 100"))
	h.Model.On("ask first", Bash("touch refused"))
	h.Model.On("carry on", Bash("true"))
	screen := h.Open(100)
	screen.Submit("take long")
	if !eventually(patience, func() bool { _, err := os.Stat(h.Abs("begun")); return err == nil }) {
		t.Fatal("the command never began")
	}
	screen.tmux("send-keys", "Escape")
	screen.Await("tm 1 · ")
	h.WantSteps("baseline", "Bash interrupted A:begun")

	h.Write("mine", "")
	screen.Submit("ask first")
	screen.Await("Do you want to proceed?")
	h.Write("meanwhile", "")
	screen.answer("Escape")
	screen.Await("tm 4 · ")
	h.Write("later", "")
	screen.Submit("carry on")
	screen.Await(Done)
	h.WantSteps("baseline", "Bash interrupted A:begun", "external A:mine", "external A:meanwhile", "Bash denied", "external A:later", "Bash ok")

	// A call that was approved has run, however it ends.
	h.Model.On("ask, then take long", Bash("touch approved; sleep 100"))
	screen.Submit("ask, then take long")
	screen.Await("Do you want to proceed?")
	screen.answer("Enter")
	if !eventually(patience, func() bool { _, err := os.Stat(h.Abs("approved")); return err == nil }) {
		t.Fatal("the approved command never began")
	}
	screen.tmux("send-keys", "C-c")
	screen.Await("tm 7 · ")
	if got := h.Steps()[7].String(); got != "Bash interrupted A:approved" {
		t.Errorf("the approved call is recorded as %s", got)
	}
}

func TestFollowOnATerminal(t *testing.T) {
	t.Parallel()
	h := New(t, nil)
	screen := &Screen{h, h.root + "/tmux"}
	screen.tmux("-f", "/dev/null", "new-session", "-d", "-x", "60", "-y", "10", "sh", "-c", "trap : INT; tm log --follow; echo ended $?; cat")
	t.Cleanup(func() { h.Exec("tmux", "-S", screen.socket, "kill-server") })
	screen.Await("Waiting for the first step.")
	for _, name := range strings.Fields("a b c d e f g h i j k l") {
		h.Must("tm", "run", "--", "touch", name)
	}
	text := screen.Await("touch l  ● 1 file")
	wantText(t, text, "session shell", "earlier steps")
	wantNoText(t, text, "touch a", "Waiting")
	screen.tmux("send-keys", "C-c")
	wantNoText(t, screen.Await("ended 0"), "session shell")
}

func TestPluginOptionsReachTheShellAndTheStatusLine(t *testing.T) {
	t.Parallel()
	h := New(t, nil)
	h.Write(h.Home+"/.claude/time-machine/config.jsonc", `{"autoSnapshot": true, "maxFileSize": "1KiB"}`)
	h.Flags = []string{"--settings", `{"pluginConfigs":{"time-machine@inline":{"options":{"autoSnapshot":"false"}}}}`}
	h.Open(100).Await("snapshots off")
	if !eventually(patience/4, func() bool { return strings.Contains(h.Must("tm", "status", "--line"), "snapshots off") }) {
		t.Error("the shell does not see the option")
	}
	// An option that was left empty does not override the file.
	h.Write("large", strings.Repeat("x", 2000))
	h.Must("tm", "snap")
	wantText(t, h.Must("tm", "status"), "large (too large")
}
