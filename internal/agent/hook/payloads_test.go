package hook_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"timemachine/internal/agent/hook"
	"timemachine/internal/session/record"
	"timemachine/internal/session/timeline"
)

// steps records the payloads of a real agent, without snapshots, and words the steps that they make.
func steps(t *testing.T, agent, file string) string {
	t.Helper()
	project := t.TempDir()
	for name, value := range map[string]string{"HOME": t.TempDir(), "TM_STORE_DIR": t.TempDir(), "TM_WORKSPACE": project, "TM_AUTO_SNAPSHOT": "false", "TM_WATCH": "false"} {
		t.Setenv(name, value)
	}
	data, err := os.ReadFile(file)
	var payloads []json.RawMessage
	if err != nil || json.Unmarshal(bytes.ReplaceAll(data, []byte("/project"), []byte(project)), &payloads) != nil {
		t.Fatal(file, err)
	}
	var h *hook.Hook
	for _, payload := range payloads {
		h = hook.Read(bytes.NewReader(payload), agent, func() {})
		h.Record(t.Context(), record.Delivery{})
		h.Close()
	}
	var all []string
	_ = timeline.At(h.Store(), h.Event.Session).Backward(func(s *timeline.Step) bool { // no session, no steps
		words := fmt.Sprint(s.Action, " ", s.Status)
		if s.Exit != nil {
			words += fmt.Sprintf(" %d %.20q", *s.Exit, s.Result)
		}
		if s.Agent != "" {
			words += " by a subagent"
		}
		if s.Kind == timeline.Tool && s.Host == agent {
			all = append(all, words)
		}
		return true
	})
	slices.Reverse(all)
	return strings.Join(all, "; ")
}

func TestPayloadsWithoutCallIDs(t *testing.T) {
	both := map[string]string{
		"background": "shell background", "edit": "edit ok", "edit-fail": "edit error", "write": "edit ok", "mcp": "other ok",
		"read": "read ok", "read-fail": "read error", "session": "", "parallel": `shell ok 0 ""; shell ok 0 ""`,
		"shell-pass": `shell ok 0 "out\nerr"`, "shell-fail": `shell error 3 "out\nerr"`,
	}
	for agent, own := range map[string]map[string]string{
		"gemini": {
			"interrupt":  "shell interrupted",
			"subagent":   `shell ok 0 ""; other ok; spawn ok`,
			"look-alike": `shell ok 0 "x\nExit Code: 3"; shell error 2 "Process Group PGID: "; shell error`,
			"terminal":   `shell ok 0 "x\nExit Code: 3"; shell error 3 ""; shell ok 0 ""`,
		},
		"copilot": {
			"camel-case": "", "patch": "edit ok",
			"large-output":        `shell error 1 "1\n2\n3\n4\n5\n6\n7\n8\n9\n10"`,
			"subagent":            `shell ok 0 "" by a subagent; spawn ok`,
			"look-alike-and-stop": `shell error 1 "<shellId: 0 complete"; shell background; other ok; shell background`,
		},
	} {
		maps.Copy(own, both)
		for name, want := range own {
			if got := steps(t, agent, filepath.Join("..", agent, "testdata", name+".json")); got != want {
				t.Errorf("%s, %s:\n got %s\nwant %s", agent, name, got, want)
			}
		}
	}
}
