//go:build host

package hosttest

import (
	"encoding/json"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"strings"
)

// Abs is the path of a file in the project. An absolute name is left as it is.
func (h *Host) Abs(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(h.Project, name)
}

// Write creates or replaces a file, and the folders above it.
func (h *Host) Write(name, text string) {
	h.t.Helper()
	h.check(os.MkdirAll(filepath.Dir(h.Abs(name)), 0o755))
	h.check(os.WriteFile(h.Abs(name), []byte(text), 0o644))
}

// Configure writes the user's settings for Claude Code.
func (h *Host) Configure(settings map[string]any) {
	h.t.Helper()
	h.Write(filepath.Join(h.Home, ".claude", "settings.json"), encode(settings))
}

// Hook is the settings that run a shell line of the user's at an event.
func Hook(event, line string) map[string]any {
	return object{"hooks": object{event: []object{{"hooks": []object{{"type": "command", "command": line}}}}}}
}

// WantFiles fails unless the project holds exactly these files.
func (h *Host) WantFiles(want map[string]string) {
	h.t.Helper()
	got := map[string]string{}
	project := os.DirFS(h.Project)
	h.check(fs.WalkDir(project, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := fs.ReadFile(project, name)
		got[name] = string(data)
		return err
	}))
	if !maps.Equal(got, want) {
		h.t.Fatalf("the project holds\n%q, want\n%q", got, want)
	}
}

// Step is a line of tm log --json. It is declared here, not imported, so that
// the tests hold the programs to the published names.
type Step struct {
	Session, Host, Agent, Kind, Tool, Target, Cwd, Status, Result, Snapshot string
	N, Turn, Exit                                                           int
	Approximate                                                             bool
	Files                                                                   []struct{ Path, Change string }
}

// String gives the step's kind or tool, status and changes: "Edit ok M:a.txt".
func (s Step) String() string {
	words := []string{s.Kind}
	if s.Kind == "tool" {
		words = []string{s.Tool, s.Status}
	}
	if s.Kind != "baseline" {
		for _, file := range s.Files {
			words = append(words, file.Change+":"+file.Path)
		}
	}
	return strings.Join(words, " ")
}

// Steps returns the latest session's timeline, as a shell in the project sees it.
func (h *Host) Steps() []Step {
	h.t.Helper()
	var steps []Step
	for line := range strings.Lines(h.Must(filepath.Join(binDir, "tm"), "log", "--json")) {
		var step Step
		h.check(json.Unmarshal([]byte(line), &step))
		steps = append(steps, step)
	}
	return steps
}

// WantSteps fails unless the timeline reads as given, and returns it.
func (h *Host) WantSteps(want ...string) []Step {
	h.t.Helper()
	steps := h.Steps()
	var got []string
	for _, step := range steps {
		got = append(got, step.String())
	}
	if got, want := strings.Join(got, "\n"), strings.Join(want, "\n"); got != want {
		h.t.Fatalf("the timeline is\n%s\n\nwant\n%s", got, want)
	}
	return steps
}
