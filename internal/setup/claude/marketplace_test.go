package claude

import (
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"timemachine/internal/setup/install"
)

func script(t *testing.T, file, body string) {
	t.Helper()
	if err := errors.Join(os.MkdirAll(filepath.Dir(file), 0o755), os.WriteFile(file, []byte("#!/bin/sh\n"+body+"\n"), 0o755)); err != nil {
		t.Fatal(err)
	}
}

// written is a marketplace under a prefix that a shell would misread.
func written(t *testing.T) Marketplace {
	t.Helper()
	m := Marketplace{install.Beside(filepath.Join(t.TempDir(), `it's a "$prefix"`, "bin"))}
	script(t, filepath.Join(m.Bin, "tm"), `echo tm "$@"`)
	script(t, filepath.Join(m.Bin, "tm-record"), "cat")
	for range 2 {
		if err := m.Write(); err != nil {
			t.Fatal(err)
		}
	}
	return m
}

func TestARecorderThatDiesBlocksNoCall(t *testing.T) {
	m := written(t)
	script(t, filepath.Join(m.Bin, "tm-record"), "exit 2")
	data, err := os.ReadFile(filepath.Join(m.Dir, "plugin", hooksFile))
	if err != nil {
		t.Fatal(err)
	}
	var config struct {
		Modules []string
		Hooks   map[string][]struct {
			Hooks []struct {
				Command string
				Args    []string
			}
		}
	}
	if err := json.Unmarshal(data, &config); err != nil {
		t.Fatal(err)
	}
	if !slices.Equal(config.Modules, []string{"./register.ts"}) {
		t.Errorf("modules are %q", config.Modules)
	}
	for event := range strings.FieldsSeq("SessionStart UserPromptSubmit PreToolUse PostToolUse PostToolUseFailure PostToolBatch Stop SubagentStop SessionEnd") {
		if len(config.Hooks[event]) == 0 {
			t.Fatalf("no hook for %s", event)
		}
		hook := config.Hooks[event][0].Hooks[0]
		cmd := exec.Command(strings.Replace(hook.Command, "${CLAUDE_PLUGIN_ROOT}", filepath.Join(m.Dir, "plugin"), 1), hook.Args...)
		cmd.Env = []string{"PATH=/usr/bin:/bin", "CLAUDE_PLUGIN_DATA=" + t.TempDir()}
		if out, err := cmd.Output(); err != nil || !json.Valid(out) || !strings.Contains(string(out), "status 2") {
			t.Errorf("%s: %q, %v", event, out, err)
		}
	}
}

func TestLauncher(t *testing.T) {
	m, home := written(t), t.TempDir()
	launch := func(session string, args ...string) (string, error) {
		cmd := exec.Command(filepath.Join(m.Dir, "plugin", install.LauncherFile), args...)
		cmd.Env = []string{"PATH=/usr/bin:/bin", "HOME=" + home, "CLAUDE_PLUGIN_DATA=" + home, "CLAUDE_CODE_SESSION_ID=" + session}
		cmd.Stdin = strings.NewReader("event")
		out, err := cmd.CombinedOutput()
		return string(out), err
	}
	if out, err := launch("a", "tm", "x y"); err != nil || out != "tm x y\n" {
		t.Errorf("tm: %q, %v", out, err)
	}
	if out, err := launch("a", "tm-record"); err != nil || out != "event" {
		t.Errorf("tm-record: %q, %v", out, err)
	}

	if err := os.RemoveAll(m.Bin); err != nil {
		t.Fatal(err)
	}
	var told []string
	for _, session := range []string{"a", "a", "b", "a", "b"} {
		out, err := launch(session, "tm-record")
		if err != nil {
			t.Fatalf("the hook failed: %v\n%s", err, out)
		}
		var notice struct{ SystemMessage string }
		if out != "" {
			if json.Unmarshal([]byte(out), &notice) != nil || !strings.Contains(notice.SystemMessage, "make install") {
				t.Errorf("the notice is %q", out)
			}
			told = append(told, session)
		}
	}
	if !slices.Equal(told, []string{"a", "b"}) {
		t.Errorf("told sessions %q", told)
	}
}

func TestNothingIsWrittenWithoutTheRecorder(t *testing.T) {
	m := Marketplace{install.Beside(filepath.Join(t.TempDir(), "bin"))}
	script(t, filepath.Join(m.Bin, "tm"), "")
	if err := m.Write(); err == nil || !strings.Contains(err.Error(), "tm-record") {
		t.Errorf("got %v", err)
	}
	if _, err := os.Stat(m.Dir); !errors.Is(err, os.ErrNotExist) {
		t.Errorf("the folder: %v", err)
	}
}

func TestRegisterSaysWhyItFailed(t *testing.T) {
	m, path := written(t), t.TempDir()
	t.Setenv("HOME", t.TempDir())
	t.Setenv("CLAUDE_CONFIG_DIR", "")
	t.Setenv("PATH", path)
	if err := m.Register(t.Context()); !errors.Is(err, ErrNotOnPath) {
		t.Errorf("without claude: %v", err)
	}
	script(t, filepath.Join(path, "claude"), `[ "$2" != install ] || { echo blocked by policy; exit 1; }`)
	err := m.Register(t.Context())
	if err == nil || !strings.Contains(err.Error(), "claude plugin install") || !strings.Contains(err.Error(), "blocked by policy") {
		t.Errorf("with a claude that refuses: %v", err)
	}
}

func TestTheServerIsStartedDirectly(t *testing.T) {
	m := written(t)
	data, err := os.ReadFile(filepath.Join(m.Dir, "plugin", serversFile))
	if err != nil {
		t.Fatal(err)
	}
	var config struct {
		MCPServers map[string]struct{ Command string }
	}
	if err := json.Unmarshal(data, &config); err != nil || config.MCPServers["chronos"].Command != filepath.Join(m.Bin, "tm-mcp") {
		t.Errorf("%s holds %s (%v)", serversFile, data, err)
	}
}
