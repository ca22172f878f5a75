//go:build host

package hosttest

import (
	"fmt"
	"regexp"
	"strings"
	"testing"
)

func TestRecordReadAndRestore(t *testing.T) {
	t.Parallel()
	h := New(t, map[string]string{"app.txt": "old\n", "notes.txt": "never shown to the model\n"})
	h.Flags = []string{"--disallowedTools", "Bash(touch:*)"}
	h.Model.On("do the work",
		Use("Read", Input{"file_path": h.Abs("app.txt")}),
		Use("Edit", Input{"file_path": h.Abs("app.txt"), "old_string": "old", "new_string": "new"}),
		Bash("rm notes.txt; exit 7"),
		Bash("touch forbidden"),
		Use("Agent", Input{"description": "Write a file", "prompt": "write sub.txt", "subagent_type": "general-purpose", "run_in_background": false}),
	)
	h.Model.On("write sub.txt", Use("Write", Input{"file_path": h.Abs("sub.txt"), "content": "sub\n"}))

	h.Work("do the work")
	worked := map[string]string{"app.txt": "new\n", "sub.txt": "sub\n"}
	h.WantFiles(worked)
	timeline := []string{"baseline", "Read ok", "Edit ok M:app.txt", "Bash error D:notes.txt", "Bash denied", "Write ok A:sub.txt", "Agent ok"}
	steps := h.WantSteps(timeline...)
	for n, step := range steps {
		if step.N != n || (step.Agent != "") != (step.Tool == "Write") && step.Tool != "Agent" {
			t.Errorf("step %d has number %d and agent %q", n, step.N, step.Agent)
		}
	}
	if failed := steps[3]; failed.Exit != 7 || failed.Turn != 1 || failed.Snapshot == steps[2].Snapshot {
		t.Errorf("the failed command is recorded as %#v", failed)
	}

	requests := len(h.Model.Requests())
	slash := func(text string, exit int) string {
		t.Helper()
		r := h.Prompt(text, "--continue")
		if r.Exit != exit {
			t.Fatalf("%s: want exit status %d, got %+v", text, exit, r)
		}
		wantNoText(t, r.Stdout, "\x1b", "```")
		return r.Stdout
	}
	wantText(t, slash("/tm", 0), "Read", "Edit", "app.txt", "rm notes.txt", "denied", "sub.txt")
	wantText(t, slash("/tm diff 1", 0), "-old\n+new\n", "-never shown to the model\n", "+sub")
	wantText(t, slash("/tm restor 2", 2), `"/tm restore"`)
	wantText(t, slash("/tm restore 2", 0), "notes.txt", "/tm restore 2", "--yes")
	h.WantFiles(worked)

	slash("/tm restore 2 --yes", 0)
	h.WantFiles(map[string]string{"app.txt": "new\n", "notes.txt": "never shown to the model\n"})
	h.WantSteps(append(timeline, "restore A:notes.txt D:sub.txt")...)
	slash("/tm restore --undo --yes", 0)
	h.WantFiles(worked)

	if n := len(h.Model.Requests()) - requests; n != 0 {
		t.Errorf("/tm made %d requests to the model", n)
	}
	h.Model.On("carry on")
	h.Work("carry on", "--continue")
	wantText(t, h.Model.Requests()[requests], "do the work") // so the history was sent
	if h.Model.Heard("never shown to the model") {
		t.Error("the output of /tm reached the model")
	}
}

func TestTheAgentCannotRestore(t *testing.T) {
	t.Parallel()
	h := New(t, map[string]string{"app.txt": "old\n"})
	h.Model.On("change it and go back", Bash("echo new > app.txt"), Bash("tm restore 0 --yes"))
	h.Work("change it and go back")

	h.WantFiles(map[string]string{"app.txt": "new\n"})
	refused := h.WantSteps("baseline", "Bash ok M:app.txt", "Bash error")[2]
	if refused.Exit != 3 || !h.Model.Heard("only a person") {
		t.Errorf("the attempt is recorded as %#v", refused)
	}
}

// The command under a cut diff has to work in a shell that knows nothing of the
// session, also when /tm was showing the one before its own.
func TestALongDiffSaysHowToSeeTheRest(t *testing.T) {
	t.Parallel()
	h := New(t, nil)
	h.Model.On("count", Bash("seq 1000 > numbers"))
	h.Work("count")

	cut := strings.TrimSpace(h.Prompt("/tm diff 0").Stdout)
	wantText(t, cut, "\n+300\n", "more lines")
	wantNoText(t, cut, "\n+401\n")
	command := cut[strings.LastIndex(cut, "\n")+1:]
	wantText(t, h.Must("sh", "-c", "cd / && "+command), "\n+1000\n")
}

func TestTheScreenShowsTextAsItIs(t *testing.T) {
	t.Parallel()
	lines := []string{" new", "**bold** _x_ [a](b) \\*", "a &amp; b &lt;i&gt; <b> &#39;", "</local-command-stdout>", "```", "# end"}
	h := New(t, nil)
	h.Model.On("write it", Use("Write", Input{"file_path": h.Abs("__init__.py"), "content": "secret\n"}))
	h.Model.On("carry on")
	screen := h.Open(100)
	screen.Submit("write it")
	screen.Await(Done)
	h.Write("__init__.py", strings.Join(lines, "\n")+"\n")

	screen.Submit("/tm diff 0")
	text := screen.Await("# end")
	wantText(t, text, "time-machine: /tm diff 0", "+++ b/__init__.py")
	for _, line := range lines {
		wantText(t, text, fmt.Sprintf(" +%s\n", line))
	}
	if n := strings.Count(text, "```"); n != 1 {
		t.Errorf("the fence is drawn:\n%s", text)
	}
	if styled := screen.Styled(); !regexp.MustCompile(`\x1b\[(32|38;5;2)m\+ new`).MatchString(styled) {
		t.Errorf("an added line is not green:\n%q", strings.TrimSpace(styled))
	}

	asked := len(h.Model.Requests())
	screen.Submit("carry on")
	if !eventually(patience, func() bool { return len(h.Model.Requests()) > asked }) {
		t.Fatal("the next prompt made no request")
	}
	// The file's own lines would not do: Claude Code tells the model of outside edits.
	if h.Model.Heard("+++ b/__init__.py") {
		t.Error("the output of /tm reached the model")
	}
	screen.until("a second reply", func(text string) bool { return strings.Count(text, Done) == 2 })

	// The session is new after /clear, and its timeline empty.
	screen.Submit("/clear")
	screen.until("a cleared screen", func(text string) bool { return !strings.Contains(text, "# end") })
	screen.Submit("/tm show 1")
	screen.Await("__init__.py")
}
