//go:build host

package hosttest

import "testing"

func TestTheLogReadsPromptsFromTheTranscript(t *testing.T) {
	t.Parallel()
	h := New(t, map[string]string{".claude/commands/tidy.md": "Tidy $ARGUMENTS\n"})
	h.Model.On("make a <b>\nand say é", Bash("echo b > b"))
	h.Work("make a <b>\nand say é")
	h.Work("/tidy  the docs", "--continue")
	h.Work("try another way", "--continue", "--fork-session")

	wantText(t, h.Must("tm", "log", "--turns", "--all-sessions", "--json"),
		`"prompt":"make a <b>\nand say é"`, `"prompt":"/tidy  the docs"`, `"prompt":"try another way"`)
	wantText(t, h.Must("tm", "log", "--format", "tree"), " · make a <b> and say é")
	if r := h.Exec("grep", "-rl", "another way", h.Home+"/.claude/time-machine"); r.Exit != 1 {
		t.Errorf("the store holds a prompt: %+v", r)
	}
}
