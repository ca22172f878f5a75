//go:build host

package hosttest

import (
	"os"
	"path/filepath"
	"testing"
)

func TestInstallWithClaudeOffPath(t *testing.T) {
	t.Parallel()
	h := New(t, nil)
	h.Plugin = ""
	const mine = "{\n\t\"env\": {\"MINE\": \"kept\"}\n}\n"
	settings, prefix := filepath.Join(h.Home, ".claude/settings.json"), filepath.Join(h.Home, ".local")
	h.Write(settings, mine)
	h.check(os.Remove(filepath.Join(h.root, "tools", "claude")))
	wantText(t, h.Must("tm", "install", "--prefix", prefix, "--agent", "claude"), "Claude Code is set up")
	tm := filepath.Join(prefix, "bin", "tm")
	wantText(t, h.Must(tm, "doctor"), "✓ plugin")

	h.Link("claude", claudePath)
	wantText(t, h.Must(tm, "doctor"), "✓ plugin", "✓ hooks")
	wantText(t, h.Prompt("/tm status").Stdout, "✓ Protected")
	h.Must(tm, "uninstall")
	wantNoText(t, h.Must("claude", "plugin", "list", "--json"), "time-machine")
	if now := h.Must("cat", settings); now != mine {
		t.Errorf("the settings are now %q", now)
	}
}
