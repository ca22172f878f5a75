//go:build host

package hosttest

import "testing"

func TestEveryWayBackWorksAtThePrompt(t *testing.T) {
	t.Parallel()
	h := New(t, map[string]string{"app.txt": "old\n"})
	h.Model.On("first job", Bash("echo new > app.txt"))
	h.Model.On("second job", Bash("echo extra > extra.txt"))
	screen := h.Open(100)
	screen.Submit("first job")
	screen.Await(Done)
	screen.Submit("second job")
	if !eventually(patience, func() bool { return len(h.Steps()) == 3 }) {
		t.Fatal("the second turn was not recorded")
	}
	typed := func(line, answer string) {
		t.Helper()
		screen.Submit(line)
		screen.Await(answer)
	}
	typed("/tm undo", "/tm undo --yes")
	typed("/tm revert t1 --yes", "Done: revert turn 1")
	h.WantFiles(map[string]string{"app.txt": "old\n", "extra.txt": "extra\n"})
	typed("/tm restore --undo --yes", "Done: undo the")
	typed("/tm branch 1 other --yes", "Done: branch other")
	h.WantFiles(map[string]string{"app.txt": "new\n"})
	typed("/tm compare main other", "fork: step 1")
	typed("/tm export 2 ../copy", "exported 2 files")
	typed("/tm branch --switch main --yes", "Done: switch to branch main")
	h.WantFiles(map[string]string{"app.txt": "new\n", "extra.txt": "extra\n"})
	typed("/tm restore 0", "/tm restore 0 --yes")
}
