//go:build host

package hosttest

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

const chronosTool = "mcp__plugin_time-machine_chronos__chronos_"

func TestTheModelsRollbackPassesThePermissionCheck(t *testing.T) {
	t.Parallel()
	h := New(t, map[string]string{"app.txt": "old\n"})
	h.Write(filepath.Join(h.Home, ".claude", "time-machine", "config.jsonc"), `{"modelTools": "rollback"}`)
	h.Flags = []string{"--allowedTools", chronosTool + "checkpoint," + chronosTool + "diff"}
	rollback := Use(chronosTool+"rollback", Input{"checkpoint_id": "latest"})
	h.Model.On("warm up")
	h.Model.On("first job", Use(chronosTool+"checkpoint", Input{"description": "sound"}), Bash("echo new > app.txt"),
		Use(chronosTool+"diff", Input{"checkpoint_id": "latest"}), rollback)
	h.Model.On("go back", rollback)

	screen := h.Open(120)
	screen.Submit("warm up")
	screen.Await(Done)
	screen.Submit("/clear")
	screen.until("an empty screen", func(string) bool { return !strings.Contains(screen.tmux("capture-pane", "-p"), Done) })
	screen.Submit("first job")
	screen.Await("Do you want to proceed?")
	if !h.Model.Heard(`-old\\n+new`) {
		t.Error("the model did not get the diff")
	}
	h.WantFiles(map[string]string{"app.txt": "new\n"})
	screen.answer("Escape")
	screen.Await("Interrupted")
	h.WantFiles(map[string]string{"app.txt": "new\n"})

	screen.Submit("go back")
	screen.Await("Do you want to proceed?")
	screen.answer("Enter")
	if !eventually(patience, func() bool { return h.Model.Heard("safety_checkpoint") }) {
		t.Fatalf("the model heard of no rollback:\n%s", screen.Text())
	}
	h.WantFiles(map[string]string{"app.txt": "old\n"})

	// All of it is in the session that /clear began, and the rollback is owned once.
	steps := h.Steps()
	var got []string
	for _, step := range steps {
		if step.Status == "ok" {
			got = append(got, strings.TrimPrefix(step.String(), chronosTool))
		}
	}
	want := []string{"baseline", "checkpoint", "checkpoint ok", "Bash ok M:app.txt", "diff ok", "restore M:app.txt", "rollback ok"}
	if !slices.Equal(got, want) {
		t.Errorf("the steps are %q, want %q", got, want)
	}
}
