//go:build host

package hosttest

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// fork forks the latest session, and returns the new folder with the flags of the command that continues it.
func (h *Host) fork(step, name string) (*Host, []string) {
	h.t.Helper()
	var made struct {
		Dir    string
		Resume []string
	}
	h.check(json.Unmarshal([]byte(h.Must("tm", "fork", step, "../"+name, "--json")), &made))
	there := *h
	there.Project = made.Dir
	h.t.Cleanup(func() { there.Exec("tm", "watch", "--stop") })
	return &there, made.Resume[1:]
}

// lastSent is the conversation in the latest request.
func (h *Host) lastSent() string {
	h.t.Helper()
	var request struct{ Messages json.RawMessage }
	requests := h.Model.Requests()
	h.check(json.Unmarshal([]byte(requests[len(requests)-1]), &request))
	return string(request.Messages)
}

func TestAForkEndsAtItsCall(t *testing.T) {
	t.Parallel()
	h := New(t, map[string]string{"app.txt": "old\n"})
	shell := func(command string) Call { return Bash(command)[0] }
	h.Model.On("do the work",
		Use("Read", Input{"file_path": h.Abs("app.txt")}),
		Reply{Think("all in " + h.Project), shell("echo mark-2 | tee two"), shell("echo mark-3 | tee three"), shell("echo mark-4 | tee four")},
		Use("Agent", Input{"description": "Help", "prompt": "help out", "subagent_type": "general-purpose", "run_in_background": false}),
	)
	h.Model.On("help out", Bash("echo mark-5 | tee five"))
	h.Work("do the work")
	h.Prompt("/compact", "--continue")
	h.Model.On("after the summary", Bash("echo mark-7"), Bash("echo mark-8"))
	h.Work("after the summary", "--continue")
	transcripts := h.Must("sh", "-c", "cat ~/.claude/projects/*project/*.jsonl")

	fork, flags := h.fork("3", "fork")
	edit := func(path string) Reply {
		return Use("Edit", Input{"file_path": path, "old_string": "old", "new_string": "new"})
	}
	h.Model.On("another way", Use("Write", Input{"file_path": h.Abs("stray"), "content": "x"}), edit(fork.Abs("app.txt")), Bash("echo mark-own"))
	first := len(h.Model.Requests())
	fork.Work("another way", flags...)
	sent := h.Model.Requests()[first]
	wantText(t, sent, "do the work", fork.Abs("app.txt"), `"content":"mark-2"`, `"content":"mark-3"`, "You now work in "+fork.Project,
		`"thinking":"all in `+h.Project+`"`, `"signature":"c2lnbmVk"`)
	wantNoText(t, sent, "mark-4", "help out", "mark-7", "continued from a previous", h.Abs("app.txt"), `"is_error":true`)
	fork.WantFiles(map[string]string{"app.txt": "new\n", "two": "mark-2\n", "three": "mark-3\n"})
	fork.WantSteps("baseline", "Write denied", "Edit ok M:app.txt", "Bash ok")
	h.WantFiles(map[string]string{"app.txt": "old\n", "two": "mark-2\n", "three": "mark-3\n", "four": "mark-4\n", "five": "mark-5\n"})

	again, flags := fork.fork("2", "again")
	again.Work("go on", flags...)
	wantText(t, h.lastSent(), "mark-3", "another way", again.Abs("app.txt"), "has been updated")
	wantNoText(t, h.lastSent(), "mark-4", "mark-own", fork.Abs("app.txt"))

	inner, flags := h.fork("5", "inner")
	inner.Work("go on", flags...)
	wantText(t, h.lastSent(), `"content":"mark-2"`, `"content":"mark-4"`, "unfinished work of a subagent")
	wantNoText(t, h.lastSent(), "help out", "mark-5")

	late, flags := h.fork("7", "late")
	late.Work("go on", flags...)
	wantText(t, h.lastSent(), "continued from a previous", `"content":"mark-7"`)
	wantNoText(t, h.lastSent(), "mark-8", "mark-2")

	if h.Must("sh", "-c", "cat ~/.claude/projects/*project/*.jsonl") != transcripts {
		t.Error("the original transcript changed")
	}
	if r := h.Exec("grep", "-rl", "do the work", filepath.Join(h.Home, ".claude", "time-machine"), fork.Project); r.Exit != 1 {
		t.Errorf("a prompt is stored outside the transcripts: %+v", r)
	}
}

func TestForkInPlaceAtThePrompt(t *testing.T) {
	t.Parallel()
	h := New(t, nil)
	h.Model.On("do the work", Bash("echo mark-1 > one"), Bash("echo mark-2 > two"))
	h.Model.On("another way", Bash("echo mark-3 > three"))
	screen := h.Open(140)
	screen.Submit("do the work")
	screen.Await(Done)
	screen.Submit("/tm fork 1 ../beside")
	wantText(t, screen.Await("fork --resume"), "&& claude")
	_, err := os.Stat(h.Abs("../beside/one"))
	h.check(err)

	screen.Submit("/tm fork 1 --here --yes")
	screen.Submit(regexp.MustCompile(`/resume [0-9a-f-]{36}`).FindString(screen.Await("/resume ")))
	screen.Await("tm 0 · ")
	screen.Submit("another way")
	screen.until("the result of the new call", func(string) bool { return strings.Contains(h.lastSent(), "mark-3") })
	wantText(t, h.lastSent(), "do the work", "mark-1", "mark-3", "files were put back to this point")
	wantNoText(t, h.lastSent(), "mark-2", "was not rewound", "/tm fork")
	h.WantFiles(map[string]string{"one": "mark-1\n", "three": "mark-3\n"})
	h.WantSteps("baseline", "Bash ok A:three")
	if text := screen.Text(); strings.Contains(text, "forked this conversation") {
		t.Errorf("the model's note is on the screen:\n%s", text)
	}
}
