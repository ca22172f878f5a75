//go:build host

package hosttest

import (
	"bytes"
	"context"
	"errors"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

const (
	apiKey = "key-for-the-mock"

	// patience bounds a wait for something that takes a second or two.
	patience = 2 * time.Minute
)

// Host is one user's machine: a home folder, a project and a Claude Code. A
// test may change Path, Env, Plugin and Flags before it starts anything.
type Host struct {
	Model   *Model
	Home    string
	Project string

	Path   []string // folders searched before the system tools; at first, the built programs
	Env    []string // further variables
	Plugin string   // given to --plugin-dir, after its resident/, unless empty; at first, a copy of plugin/
	Flags  []string // further flags for every session

	t         testing.TB
	root      string
	claudeEnv []string
}

// Result is how a program ended.
type Result struct {
	Stdout, Stderr string
	Exit           int
}

// Bare sets up a Host with no agent and no model, whose project holds the given files.
func Bare(t testing.TB, files map[string]string) *Host {
	t.Helper()
	// Not t.TempDir: the test's name would make the paths of sockets too long.
	root, err := os.MkdirTemp("", "tm-")
	if err != nil {
		t.Fatal(err)
	}
	h := &Host{Home: filepath.Join(root, "home"), Project: filepath.Join(root, "project"), Path: []string{binDir}, t: t, root: root}
	t.Cleanup(func() { os.RemoveAll(root) })
	for _, dir := range []string{h.Home, h.Project, filepath.Join(root, "tmp"), filepath.Join(root, "tools")} {
		h.check(os.Mkdir(dir, 0o700))
	}
	// The watcher of any other project ends with its store.
	t.Cleanup(func() { h.Exec(filepath.Join(binDir, "tm"), "watch", "--stop") })
	for name, text := range files {
		h.Write(name, text)
	}
	return h
}

// New sets up a Host with Claude Code, whose project holds the given files.
func New(t testing.TB, files map[string]string) *Host {
	t.Helper()
	h := Bare(t, files)
	h.Model = &Model{scripts: map[string][]Reply{}, meanwhile: map[int]func(){}}
	server := httptest.NewServer(h.Model)
	t.Cleanup(server.Close)
	h.claudeEnv = []string{
		"ANTHROPIC_BASE_URL=" + server.URL, "ANTHROPIC_API_KEY=" + apiKey, "CLAUDE_CODE_TMPDIR=" + filepath.Join(h.root, "tmp"),
		"DISABLE_AUTOUPDATER=1", "CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1",
	}
	h.Link("claude", claudePath)
	// Claude Code writes into a plugin's folder, so it never gets the source.
	h.Plugin = filepath.Join(h.root, "plugin")
	h.check(os.CopyFS(h.Plugin, os.DirFS(filepath.Join(repoDir, "plugin"))))
	h.Write(filepath.Join(h.Home, ".claude.json"), encode(object{
		"hasCompletedOnboarding": true,
		"theme":                  "dark",
		"customApiKeyResponses":  object{"approved": []string{apiKey}, "rejected": []string{}},
		"projects":               object{h.Project: object{"hasTrustDialogAccepted": true}},
	}))
	return h
}

func (h *Host) check(err error) {
	h.t.Helper()
	if err != nil {
		h.t.Fatal(err)
	}
}

// Lend puts tools of the real machine, such as go or node, on the host's PATH,
// without the other programs in their folders.
func (h *Host) Lend(tools ...string) {
	h.t.Helper()
	for _, tool := range tools {
		path, err := exec.LookPath(tool)
		h.check(err)
		h.Link(tool, path)
	}
}

// Link puts a program on the host's PATH under that name.
func (h *Host) Link(name, program string) {
	h.t.Helper()
	h.check(os.Symlink(program, filepath.Join(h.root, "tools", name)))
}

// environment inherits nothing. The pinned claude comes before the system's folders.
func (h *Host) environment() []string {
	tmp := filepath.Join(h.root, "tmp")
	path := slices.Concat(h.Path, []string{filepath.Join(h.root, "tools"), "/usr/bin", "/bin"})
	return slices.Concat([]string{
		"HOME=" + h.Home, "PATH=" + strings.Join(path, ":"), "LANG=C.UTF-8", "SHELL=/bin/bash", "TMPDIR=" + tmp, "XDG_RUNTIME_DIR=" + tmp,
	}, h.claudeEnv, h.Env)
}

// Exec runs a program from the host's PATH in the project, with stdin on /dev/null.
func (h *Host) Exec(argv ...string) Result {
	h.t.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, "/usr/bin/env", argv...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = h.Project, h.environment(), &stdout, &stderr
	cmd.WaitDelay = time.Second
	if err := cmd.Run(); err != nil {
		if exit, ok := errors.AsType[*exec.ExitError](err); !ok || !exit.Exited() {
			h.t.Fatalf("%q: %v\n%s%s", argv, err, &stdout, &stderr)
		}
	}
	return Result{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}

// Must is Exec for a program that has to succeed. It returns its stdout.
func (h *Host) Must(argv ...string) string {
	h.t.Helper()
	r := h.Exec(argv...)
	if r.Exit != 0 {
		h.t.Fatalf("%q: exit status %d\n%s%s", argv, r.Exit, r.Stdout, r.Stderr)
	}
	return r.Stdout
}

func (h *Host) claude(args ...string) []string {
	argv := append([]string{claudePath}, args...)
	if h.Plugin != "" {
		argv = append(argv, "--plugin-dir", filepath.Join(h.Plugin, "resident"), "--plugin-dir", h.Plugin)
	}
	argv = append(argv, "--permission-mode", "default", "--allowedTools", "Bash,Edit,Write,Read,Agent")
	return append(argv, h.Flags...)
}

// Prompt runs claude -p with the text. The flag --continue keeps the last session.
func (h *Host) Prompt(text string, flags ...string) Result {
	h.t.Helper()
	return h.Exec(h.claude(append([]string{"-p", text}, flags...)...)...)
}

// Work runs a prompt that has a script, and fails unless the agent gets to its end.
func (h *Host) Work(prompt string, flags ...string) {
	h.t.Helper()
	if r := h.Prompt(prompt, flags...); r.Exit != 0 || !strings.Contains(r.Stdout, Done) {
		h.t.Fatalf("the agent did not finish %q: %+v", prompt, r)
	}
}
