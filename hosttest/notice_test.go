//go:build host

package hosttest

import (
	"strings"
	"testing"
)

func TestTheModelHearsOfARestoreOnce(t *testing.T) {
	t.Parallel()
	h := New(t, map[string]string{"app.txt": "old\n"})
	// The last request holds the whole conversation, and so every note so far.
	wantNotes := func(want int) {
		t.Helper()
		requests := h.Model.Requests()
		if got := strings.Count(requests[len(requests)-1], "Your earlier reads of them are stale"); got != want {
			t.Fatalf("the conversation holds %d notes, want %d", got, want)
		}
	}
	h.Model.On("change it", Bash("echo new > app.txt"))
	h.Work("change it")
	h.Must("tm", "restore", "0", "--yes")
	h.Prompt("/tm", "--continue")
	h.Model.On("carry on", Bash("true"))
	h.Work("carry on", "--continue")
	wantNotes(1)

	// These calls stand in for a person at another terminal, in the middle of a turn.
	const undo = "env -u CLAUDECODE tm restore --undo --yes"
	h.Model.On("once more", Bash(undo), Bash("true"), Bash(undo+"; exit 1"))
	h.Work("once more", "--continue")
	wantNotes(3)

	h.Work("carry on")
	wantNotes(0)
}

func TestARollbackOnTheScreenReachesTheModelAsANote(t *testing.T) {
	t.Parallel()
	h := New(t, map[string]string{"app.txt": "old\n"})
	h.Model.On("change it", Bash("echo new > app.txt"))
	h.Model.On("carry on", Bash("true"))
	screen := h.Open(100)
	screen.Submit("change it")
	screen.Await(Done)
	screen.Submit("/clear")
	screen.Await("tm · nothing recorded")
	screen.Submit("/chronos rollback latest")
	// The change was the agent's, though in the session before.
	wantText(t, screen.Await("to undo it"), "M app.txt", "from outside this session's calls")
	h.WantFiles(map[string]string{"app.txt": "old\n"})

	screen.Submit("carry on")
	if !eventually(patience, func() bool { return h.Model.Heard("Your earlier reads of them are stale") }) {
		t.Fatalf("the model got no note:\n%s", screen.Text())
	}
	if h.Model.Heard("to undo it") {
		t.Error("the command's answer reached the model")
	}
}
