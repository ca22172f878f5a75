//go:build host

package agenttest

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// forkAndAsk forks into a new folder, and returns what the model is sent there.
func forkAndAsk(t *testing.T, u *User, step int) (string, forked) {
	t.Helper()
	there, f := fork(t, u, step, filepath.Join(filepath.Dir(u.Project), fmt.Sprint("fork ", len(u.Model.Requests()))))
	return carryOn(t, there, f, headlessOf(u.Agent), "go on from here"), f
}

// copyAt forks into a new folder, and returns the transcript that was written for it. That saves a start of the agent.
func copyAt(t *testing.T, u *User, step int) string {
	t.Helper()
	_, f := fork(t, u, step, filepath.Join(filepath.Dir(u.Project), fmt.Sprint("copy", step)))
	return u.Must("find", u.Home+"/."+u.Agent.Name, "-name", "*"+f.Session[:8]+"*.jsonl", "-exec", "cat", "{}", "+")
}

func headlessOf(agent *Agent) func([]string) []string {
	for _, c := range forkers {
		if c.agent == agent {
			return c.headless
		}
	}
	return nil
}

// wantFreshStarts damages the user's only transcript and then removes it.
func wantFreshStarts(t *testing.T, u *User, transcript string, step int) {
	t.Helper()
	text := u.Must("cat", transcript)
	first, rest, _ := strings.Cut(text, "\n")
	for i, damaged := range []string{first + "\n{\"torn\n" + rest, rest, first + "\n", ""} {
		if u.Write(transcript, damaged); damaged == "" {
			_ = os.Remove(transcript) // an empty one starts fresh too
		}
		count := func() string { return u.Must("find", u.Home+"/."+u.Agent.Name, "-name", "*.jsonl") }
		before := count()
		r := u.Exec("tm", "fork", fmt.Sprint(step), filepath.Join(filepath.Dir(u.Project), fmt.Sprint("fresh", i)))
		if r.Exit != 0 || !strings.Contains(r.Stdout+r.Stderr, "starts fresh") || count() != before {
			t.Errorf("with damage %d: %+v\n%s", i, r, count())
		}
	}
}

func TestCodexForksAtHardPlaces(t *testing.T) {
	t.Parallel()
	u := Codex.On(t, Machine(t, map[string]string{"a": "a\n"}))
	u.Install()
	run := func(name string) string {
		return "text(await tools.exec_command(" + encode(object{"cmd": mark(name)}) + "));"
	}
	u.Work("begin", u.Shell(mark("one")), u.Edit("a", "absent", "refused-patch"), Call{"exec", run("two") + run("three")}, u.Shell(mark("four")))
	transcript := strings.TrimSpace(u.Must("find", u.Home+"/.codex/sessions", "-type", "f"))
	// With so low a limit, the next turn begins with a compaction.
	u.run(slices.Concat(Codex.Headless, []string{"-c", "model_auto_compact_token_limit=1", "resume", "--last"}), "compact", nil)
	u.Resume("once more", u.Shell(mark("five")), u.Shell(mark("six")))
	original := u.Must("cat", transcript)
	wantText(t, original, `"type":"compacted"`)

	sent := copyAt(t, u, 2)
	wantMarks(t, sent, []string{"one"}, "two", "three", "four")
	wantText(t, sent, "refused-patch", "verification failed")

	sent = copyAt(t, u, 3)
	wantMarks(t, sent, []string{"one"}, "three", "four")
	wantText(t, sent, "not shown above", "asked-two")

	sent, _ = forkAndAsk(t, u, 6)
	wantMarks(t, sent, []string{"five"}, "one", "four", "six")

	// A session that Codex itself has forked only points to its beginning.
	session := records[struct{ Session string }](t, u.Must("tm", "log", "--json"))[0].Session
	_, here := fork(t, u, 4, "--here", "--yes")
	wantMarks(t, carryOn(t, u, here, headlessOf(Codex), "in place"), []string{"one", "two", "three"}, "four", "five")
	u.run(slices.Concat(Codex.Headless, []string{"fork", here.Session}), "its own fork", []Call{u.Shell(mark("seven")), u.Shell(mark("eight"))})
	sent, f := forkAndAsk(t, u, 1)
	wantMarks(t, sent, []string{"one", "three", "seven"}, "four", "eight")
	if strings.Contains(sent, u.Abs("a")) || !strings.Contains(sent, filepath.Join(f.Dir, "a")) {
		t.Error("the paths in the session's beginning were not rewritten")
	}
	if u.Must("cat", transcript) != original {
		t.Error("the original transcript was changed")
	}
	u.Env = append(u.Env, "TM_SESSION="+session)
	wantFreshStarts(t, u, transcript, 1)
}

func TestGeminiForksAtHardPlaces(t *testing.T) {
	t.Parallel()
	u := Gemini.On(t, Machine(t, nil))
	u.Install()
	// Of these twins, whichever makes the folder ends last.
	twin := u.Shell(`if mkdir ~/twin 2>/dev/null; then until tm log --json | grep -q '"n":2,'; do sleep 0.1; done; echo SLOW; else echo QUICK; fi | tr A-Z a-z | sed s/$/-twin/`)
	u.Model.Play(u.Shell(mark("one")))
	u.Model.Together(twin, twin)
	u.Work("begin", Call{"invoke_agent", object{"agent_name": "generalist", "prompt": "the inner task"}}, u.Shell(mark("one")),
		Call{"complete_task", object{"result": object{"response": "ok"}}}, u.Shell(mark("two")))
	transcript := strings.TrimSpace(u.Must("find", u.Home+"/.gemini/tmp", "-name", "session-*"))
	original := u.Must("cat", transcript)

	sent := copyAt(t, u, 2)
	if !strings.Contains(sent, "quick-twin") || strings.Contains(sent, "slow-twin") {
		t.Errorf("the copy should have only the twin that had ended:\n%s", sent)
	}
	// The subagent's call is a twin of the first.
	r := u.Exec("tm", "fork", "4", "--here", "--yes", "--json")
	wantText(t, r.Stdout+r.Stderr, "ran in a subagent")
	made := records[forked](t, r.Stdout)
	sent = carryOn(t, u, made[len(made)-1], headlessOf(Gemini), "in place")
	wantMarks(t, sent, []string{"one"}, "two")
	if !strings.Contains(sent, "slow-twin") || strings.Contains(sent, "the inner task") {
		t.Errorf("the conversation should end before the subagent's start:\n%s", sent)
	}
	if u.Must("cat", transcript) != original {
		t.Error("the original transcript was changed")
	}
	u.Env = append(u.Env, "TM_SESSION="+records[struct{ SessionID string }](t, original)[0].SessionID)
	wantFreshStarts(t, u, transcript, 2)
}
