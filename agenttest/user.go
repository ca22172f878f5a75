//go:build host

package agenttest

import (
	"maps"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"timemachine/hosttest"
)

// User is a person who works with one agent. Several may share a machine.
type User struct {
	*hosttest.Host
	Agent *Agent
	Model *Model

	t      testing.TB
	config map[string]string
	own    []string // variables for the agent alone
}

// On puts the agent on a machine's PATH, with a model of its own and no Time Machine yet.
func (a *Agent) On(t testing.TB, h *hosttest.Host) *User {
	t.Helper()
	u := &User{Host: h, Agent: a, Model: &Model{}, t: t, config: map[string]string{}}
	server := httptest.NewServer(u.Model)
	t.Cleanup(server.Close)
	h.Link(a.Name, a.path())
	for name, text := range a.Config {
		u.configure(name, text)
	}
	a.connect(u, server.URL)
	return u
}

// Machine is a home folder and a project with these files, where node is the only extra tool.
func Machine(t testing.TB, files map[string]string) *hosttest.Host {
	t.Helper()
	h := hosttest.Bare(t, files)
	h.Lend("node")
	h.Path = append([]string{filepath.Join(h.Home, ".local", "bin")}, h.Path...)
	// Codex starts login shells, where the system's profile sets PATH anew.
	h.Must("sh", "-c", `echo "PATH='$PATH'" > ~/.profile`)
	return h
}

func (u *User) configure(name, text string) {
	u.config[name] = text
	u.Write(filepath.Join(u.Home, name), text)
}

// Install runs tm install for the agent, and returns all that it printed.
func (u *User) Install() string {
	u.t.Helper()
	// Without a prefix it would install in place, in the build that all tests share.
	r := u.Exec("tm", "install", "--prefix", filepath.Join(u.Home, ".local"), "--agent", u.Agent.Name)
	if r.Exit != 0 {
		u.t.Fatalf("tm install: %+v", r)
	}
	return r.Stdout + r.Stderr
}

// Config reads the files that the user had written before Time Machine came.
func (u *User) Config() map[string]string {
	now := maps.Clone(u.config)
	for name := range now {
		data, _ := os.ReadFile(filepath.Join(u.Home, name)) // a missing file differs too
		now[name] = string(data)
	}
	return now
}

// Command is the words that start the agent with these arguments.
func (u *User) Command(args ...string) []string {
	return slices.Concat([]string{"env"}, u.own, []string{u.Agent.Name}, args)
}

// Work answers a prompt in a new headless session, where the model makes these
// calls one after another. It fails unless the agent gets to their end.
func (u *User) Work(prompt string, calls ...Call) {
	u.t.Helper()
	u.run(u.Agent.Headless, prompt, calls)
}

// Resume is Work in the latest session.
func (u *User) Resume(prompt string, calls ...Call) {
	u.t.Helper()
	u.run(u.Agent.resume(slices.Clone(u.Agent.Headless)), prompt, calls)
}

func (u *User) run(args []string, prompt string, calls []Call) {
	u.t.Helper()
	u.Model.Play(calls...)
	r := u.Exec(append(u.Command(args...), prompt)...)
	if left := u.Model.Left(); r.Exit != 0 || left > 0 {
		u.t.Fatalf("%s did not finish %q, with %d replies left: %+v", u.Agent.Name, prompt, left, r)
	}
}

// Shell is the agent's call that runs a command.
func (u *User) Shell(command string) Call { return u.Agent.shell(command) }

// Create is the agent's call that writes a new file in the project.
func (u *User) Create(name, text string) Call { return u.Agent.write(u.Abs(name), text) }

// Edit is the agent's call that replaces whole lines of a file in the project.
func (u *User) Edit(name, from, to string) Call { return u.Agent.edit(u.Abs(name), from, to) }
