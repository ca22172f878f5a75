//go:build host

package hosttest

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestPluginIsValid(t *testing.T) {
	t.Parallel()
	h := New(t, nil)
	h.Must("claude", "plugin", "validate", "--strict", h.Plugin)
	h.Must("claude", "plugin", "validate", "--strict", filepath.Join(h.Plugin, "resident"))
	h.Must("claude", "plugin", "validate", "--strict", repoDir)
	h.Must("claude", "plugin", "validate", "--strict", "--profile", "directory", h.Plugin)
}

// Only an interactive Claude Code writes the declarations of its API, along
// with a strict tsconfig.json for the plugin.
func TestModTypeChecks(t *testing.T) {
	t.Parallel()
	h := New(t, nil)
	h.Lend("node")
	plugins := []string{h.Plugin, filepath.Join(h.Plugin, "resident")}
	for _, dir := range plugins {
		h.check(os.RemoveAll(filepath.Join(dir, "tsconfig.json")))
		h.check(os.RemoveAll(filepath.Join(dir, ".claude-plugin", "types")))
	}
	h.Open(100)
	tsc := filepath.Join(repoDir, "hosttest", "node_modules", "typescript", "bin", "tsc")
	for _, dir := range plugins {
		config := filepath.Join(dir, "tsconfig.json")
		if !eventually(patience, func() bool { _, err := os.Stat(config); return err == nil }) {
			t.Fatal("Claude Code wrote no", config)
		}
		checked := h.Must("node", tsc, "--project", config, "--strict", "--noEmit", "--listFiles")
		wantText(t, checked, "hooks/register.ts", "types/claude-code/index.d.ts")
	}
}

func TestMissingProgramsAreMentionedOnce(t *testing.T) {
	t.Parallel()
	h := New(t, nil)
	h.Path = nil
	h.Model.On("make two files", Bash("echo 1 > one"), Bash("echo 2 > two"))

	screen := h.Open(200)
	screen.Submit("make two files")
	text := screen.Await(Done)
	if n := strings.Count(text, "make install"); n != 1 {
		t.Errorf("told %d times how to install:\n%s", n, text)
	}
	wantNoText(t, strings.ToLower(text), "hook failed", "hook error")
	h.WantFiles(map[string]string{"one": "1\n", "two": "2\n"})

	asked := h.Prompt("/tm")
	wantText(t, asked.Stdout, "not recording", "make install")
	if asked.Exit != 1 {
		t.Errorf("/tm gave exit status %d", asked.Exit)
	}
	if h.Model.Heard("not recording") {
		t.Error("the notice reached the model")
	}
}

func TestProgramsAreFoundOffPath(t *testing.T) {
	t.Parallel()
	for _, folder := range []string{".local", "go"} {
		h := New(t, nil)
		h.Path = nil
		h.check(os.Mkdir(filepath.Join(h.Home, folder), 0o755))
		h.check(os.Symlink(binDir, filepath.Join(h.Home, folder, "bin")))
		wantText(t, h.Prompt("/tm help").Stdout, "Usage: /tm")
	}
}
