//go:build host

package hosttest

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestPlainReadsStartNoHookBeforehand(t *testing.T) {
	t.Parallel()
	h := New(t, map[string]string{"a.txt": "a\n"})
	spy, heard := filepath.Join(h.Home, "spy", "tm-record"), filepath.Join(h.Home, "heard")
	h.Write(spy, fmt.Sprintf("#!/bin/sh\ntee -a '%s' | '%s/tm-record'\n", heard, binDir))
	h.check(os.Chmod(spy, 0o755))
	h.Path = slices.Insert(h.Path, 0, filepath.Dir(spy))
	h.Model.On("do the work", Use("Read", Input{"file_path": h.Abs("a.txt")}), Bash("rm a.txt"))
	h.Work("do the work")
	h.WantSteps("baseline", "Read ok", "Bash ok D:a.txt")

	var announced []string
	for events := json.NewDecoder(strings.NewReader(h.Must("cat", heard))); events.More(); {
		var e struct {
			Name string `json:"hook_event_name"`
			Tool string `json:"tool_name"`
		}
		if h.check(events.Decode(&e)); e.Name == "PreToolUse" {
			announced = append(announced, e.Tool)
		}
	}
	if !slices.Equal(announced, []string{"Bash"}) {
		t.Errorf("PreToolUse ran for %q", announced)
	}
}
