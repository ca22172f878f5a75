//go:build host

package hosttest

import (
	"encoding/json"
	"path/filepath"
	"strings"
	"testing"
)

// installedHost has the plugin installed from programs of its own.
func installedHost(t *testing.T) *Host {
	h := New(t, nil)
	bin := filepath.Join(h.Home, ".local", "bin")
	h.Path, h.Plugin = []string{bin}, ""
	h.Must(filepath.Join(binDir, "tm"), "install", "--prefix", filepath.Dir(bin))
	return h
}

// diagnose requires exactly these findings of tm doctor, and returns the last one's fix.
func diagnose(h *Host, codes ...string) (fix string) {
	h.t.Helper()
	r := h.Exec("tm", "doctor", "--json", "--timeout", "1m")
	var report struct {
		Checks []struct {
			Findings []struct {
				Code  string
				Hints []string
			}
		}
	}
	h.check(json.Unmarshal([]byte(r.Stdout), &report))
	var got []string
	for _, check := range report.Checks {
		for _, f := range check.Findings {
			if got = append(got, f.Code); len(f.Hints) > 0 {
				fix = strings.TrimPrefix(f.Hints[0], "run: ")
			}
		}
	}
	if strings.Join(got, " ") != strings.Join(codes, " ") || (r.Exit == 0) != (len(codes) == 0 || codes[0] == "hooks_slow") {
		h.t.Fatalf("want %q, got %+v", codes, r)
	}
	return fix
}

func unwrapped(text string) string { return strings.Join(strings.Fields(text), " ") }

func TestDoctorFindsRivals(t *testing.T) {
	t.Parallel()
	h := installedHost(t)
	wantText(t, unwrapped(h.Prompt("/tm doctor --timeout 1m").Stdout), "time-machine@time-machine in ~/", "No problems.")

	market := filepath.Join(h.Home, "market")
	h.Write(market+"/.claude-plugin/marketplace.json", `{"name": "other", "owner": {"name": "Other"},
		"plugins": [{"name": "tmux", "source": "./tmux"}, {"name": "time-machine", "source": "./copy"}]}`)
	h.Write(market+"/tmux/.claude-plugin/plugin.json", `{"name": "tmux", "version": "1.0.0"}`)
	h.Write(market+"/tmux/skills/tm/SKILL.md", "---\nname: tm\ndescription: Manage tmux\n---\nList the panes.\n")
	h.Must("cp", "-R", filepath.Join(repoDir, "plugin"), market+"/copy")
	h.Must("claude", "plugin", "marketplace", "add", market)
	h.Must("claude", "plugin", "install", "tmux@other")
	// The rival really has /tm, which now goes to the model, and the long name still works.
	wantText(t, h.Prompt("/tm version").Stdout, Done)
	wantText(t, unwrapped(h.Prompt("/time-machine:tm doctor --timeout 1m").Stdout), "the plugin tmux@other also registers /tm")
	h.Must("sh", "-c", diagnose(h, "slash_taken"))

	h.Must("claude", "plugin", "install", "time-machine@other", "--scope", "project")
	h.Must("sh", "-c", diagnose(h, "plugin_twice"))
	diagnose(h)
}

func TestDoctorsFixesMendThePlugin(t *testing.T) {
	t.Parallel()
	h := installedHost(t)
	h.Must("claude", "plugin", "disable", "time-machine@time-machine")
	h.Must("sh", "-c", diagnose(h, "plugin_disabled"))

	// As an earlier release left it, with an option set.
	settings := filepath.Join(h.Home, ".claude", "settings.json")
	h.Must("claude", "plugin", "install", "time-machine@time-machine", "--config", "retentionDays=9")
	h.Must("sed", "-i", "/time-machine-resident/d", settings)
	h.Must("sh", "-c", diagnose(h, "hooks_slow"))
	wantText(t, unwrapped(h.Must("cat", settings)), `"time-machine-resident@time-machine": true, "time-machine@time-machine": true`, `"retentionDays": "9"`)

	h.Must("rm", "-r", filepath.Join(h.Home, ".local", "share", "time-machine"))
	h.Must("sh", "-c", diagnose(h, "plugin_broken"))
	diagnose(h)
}
