//go:build host

package agenttest

import (
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// forkers lists the agents whose conversation can be forked.
var forkers = []struct {
	agent *Agent
	// headless turns the arguments that tm fork prints into those that answer a prompt, which follows them.
	headless func(printed []string) []string
	// guarded says that the agent's own edit of a file in the original folder is refused, even with every tool allowed.
	guarded bool
}{
	{agent: Codex, headless: func(printed []string) []string { return slices.Concat(Codex.Headless, printed) }},
	{agent: Gemini, headless: func(printed []string) []string { return slices.Concat(printed, Gemini.Headless) }, guarded: true},
	{agent: OpenCode, headless: func(printed []string) []string { return slices.Concat(OpenCode.Headless, printed) }, guarded: true},
	{agent: Copilot, headless: func(printed []string) []string {
		return slices.Concat(printed, []string{"--allow-all-paths"}, Copilot.Headless)
	}, guarded: true},
}

type forked struct {
	Dir, Session string
	Resume       []string
}

// fork runs tm fork, and returns the user as they work in the fork's folder.
func fork(t *testing.T, u *User, step int, args ...string) (*User, forked) {
	t.Helper()
	made := records[forked](t, u.Must(slices.Concat([]string{"tm", "fork", strconv.Itoa(step), "--json"}, args)...))
	f := made[len(made)-1]
	if !slices.Contains(f.Resume, u.Agent.Name) {
		t.Fatalf("the fork is %+v", f)
	}
	there, host := *u, *u.Host
	host.Project, there.Host = f.Dir, &host
	return &there, f
}

// carryOn answers a prompt by the command that tm fork printed, and returns the first request that had the prompt.
func carryOn(t *testing.T, u *User, f forked, headless func([]string) []string, prompt string, calls ...Call) string {
	t.Helper()
	program := slices.Index(f.Resume, u.Agent.Name) + 1
	asked := len(u.Model.Requests())
	u.Model.Play(calls...)
	r := u.Exec(slices.Concat([]string{"env"}, u.own, f.Resume[:program], headless(slices.Clone(f.Resume[program:])), []string{prompt})...)
	for _, sent := range u.Model.Requests()[asked:] {
		if req := records[request](t, sent)[0]; r.Exit == 0 && u.Model.Left() == 0 && len(req.offered()) > 0 && strings.Contains(sent, prompt) {
			return sent
		}
	}
	t.Fatalf("%q did not finish %q: %+v", f.Resume, prompt, r)
	return ""
}

// mark is a command that writes a file, and whose text and output can each be found in a request.
func mark(name string) string { return "echo asked-" + name + " | sed s/asked/answered/ | tee " + name }

// wantMarks fails unless the request has both the call and the result of each mark that is kept, and neither of any other.
func wantMarks(t *testing.T, sent string, kept []string, others ...string) {
	t.Helper()
	for _, name := range slices.Concat(kept, others) {
		for _, text := range []string{"asked-" + name, "answered-" + name} {
			if want := slices.Contains(kept, name); strings.Contains(sent, text) != want {
				t.Errorf("the model was sent %q: %v, want %v", text, !want, want)
			}
		}
	}
}

func TestForkInTheMiddleOfATurn(t *testing.T) {
	t.Parallel()
	for _, c := range forkers {
		t.Run(c.agent.Name, func(t *testing.T) {
			t.Parallel()
			u := c.agent.On(t, Machine(t, nil))
			u.Install()
			u.Model.Play(u.Create("notes", "notes\n"), u.Shell(mark("one")))
			// The fork is made inside these two. The second ends last, whether or not they run side by side.
			u.Model.Together(u.Shell(mark("two")), u.Shell("until tm log --json | grep -q '\"n\":3,'; do sleep 0.1; done; "+mark("beside")))
			u.Work("the first approach", u.Shell(mark("after")))
			before := u.Must("tm", "log", "--json")

			there, f := fork(t, u, 3, filepath.Join(filepath.Dir(u.Project), "second"))
			calls := []Call{there.Shell(mark("new"))}
			if c.guarded {
				calls = append(calls, u.Create("stray", "stray\n"))
			}
			sent := carryOn(t, there, f, c.headless, "the second approach", calls...)
			wantMarks(t, sent, []string{"one", "two"}, "beside", "after")
			if !strings.Contains(sent, "the first approach") || !strings.Contains(sent, there.Abs("notes")) || strings.Contains(sent, u.Abs("notes")) {
				t.Errorf("the model should be sent the first prompt, and the fork's paths only:\n%s", sent)
			}

			files := map[string]string{"notes": "notes\n", "one": "answered-one\n", "two": "answered-two\n", "new": "answered-new\n"}
			there.WantFiles(files)
			delete(files, "new")
			files["beside"], files["after"] = "answered-beside\n", "answered-after\n"
			u.WantFiles(files)
			steps := records[struct{ Session, Target string }](t, there.Must("tm", "log", "--json"))
			if len(steps) < 2 || steps[1].Session != f.Session || !strings.Contains(steps[1].Target, "asked-new") {
				t.Errorf("the steps of the fork %s are %+v", f.Session, steps)
			}
			if now := u.Must("tm", "log", "--json"); now != before {
				t.Errorf("the original's steps were\n%s\nand are\n%s", before, now)
			}
		})
	}
}
