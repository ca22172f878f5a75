//go:build host

package agenttest

import (
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"timemachine/hosttest"
)

func TestCodexCallsThatItsHooksTellBadly(t *testing.T) {
	t.Parallel()
	u := Codex.On(t, Machine(t, map[string]string{"a": "a\n", "b": "b\n", "sub/x": "x\n"}))
	u.Install()
	u.Work("shuffle the files",
		u.Edit("a", "absent", "new"),
		Patch("*** Update File: a\n@@\n-a\n+A\n*** Delete File: b\n*** Add File: c\n+c\n"),
		u.Shell("cd sub && apply_patch <<'EOF'\n*** Begin Patch\n*** Update File: x\n*** Move to: y\n@@\n-x\n+y\n*** End Patch\nEOF"),
		Call{"exec_command", object{"cmd": "seq 300000; touch z; exit 5", "workdir": u.Abs("sub")}},
		Call{"exec_command", object{"cmd": "tm restore 0 --yes", "tty": true}},
		Call{"mcp__chronos__chronos_list_checkpoints", object{}},
		Call{"exec_command", object{"cmd": "sleep 60", "yield_time_ms": 250}})
	wantCalls(t, u, "edit error", "edit ok M:a D:b A:c", "edit ok D:sub/x A:sub/y", "shell error A:sub/z exit 5",
		"shell error exit 3", "other ok", "shell background")
	wantText(t, u.Steps()[6].Result, `"kind":"auto"`)
	wantText(t, u.Must("tm", "log", "--turns"), "shuffle the files")
}

// Codex keeps only the two ends of a long output.
func TestCodexVerdictsOfLongOutputs(t *testing.T) {
	t.Parallel()
	noise := "for (let i = 0; i < 9000; i++) console.log('a line of noise', i);\n"
	u := Codex.On(t, Machine(t, map[string]string{"tax.mjs": broken, "tax.test.mjs": test + noise, "sound.mjs": "import {test} from 'node:test';\ntest('x', () => {});\n" + noise}))
	u.Install()
	u.Work("test", u.Shell("node --test"), u.Shell("node --test sound.mjs"), u.Shell("node --test | cat"),
		u.Shell("node --test sound.mjs; node --test; node --test sound.mjs"), u.Shell("node --test; seq 30000"))
	wantCalls(t, u, "shell error fail exit 1", "shell ok pass", "shell ok fail", "shell ok none", "shell ok none")
}

func TestCodexFromTheReviewOfHooksToATypedCommand(t *testing.T) {
	t.Parallel()
	u := Codex.On(t, Machine(t, nil))
	wantText(t, u.Install(), "until you have reviewed them")
	screen := u.Terminal(100, u.Command("--no-daemon", "--sandbox", "danger-full-access")...)
	screen.Await("Hooks need review")
	time.Sleep(500 * time.Millisecond) // keys that come sooner are dropped
	screen.Press("Down", "Enter")
	screen.Await("Ask Codex")
	if doctor := u.Exec("tm", "doctor"); doctor.Exit != 0 || strings.Contains(doctor.Stdout, "reviewed") {
		t.Errorf("tm doctor: %+v", doctor)
	}

	u.Model.Play(u.Shell("echo 1 > one"))
	screen.Submit("make a file")
	screen.Await(hosttest.Done)
	screen.Submit("tm log")
	screen.Await("Blocked by hook")
	screen.Submit("tm undo --yes")
	t.Log(screen.Await("Done:"))
	u.WantFiles(map[string]string{})

	u.Model.Play(u.Shell("echo 2 > two; sleep 60"))
	screen.Submit("take your time")
	u.Must("sh", "-c", "until [ -s two ]; do sleep 0.1; done")
	screen.Press("Escape")
	screen.Await("interrupted")
	u.Must("sh", "-c", "until tm log | grep -q two; do sleep 0.1; done")
	if steps := u.Steps(); steps[len(steps)-1].String() != "Bash interrupted A:two" {
		t.Errorf("after Esc, the steps are %v", steps)
	}
	if u.Model.Heard("tm undo --yes") {
		t.Error("a typed command reached the model")
	}

	screen.Submit("tm fork 1 --here --yes")
	screen.Submit(regexp.MustCompile(`/resume [-0-9a-f]{36}`).FindString(screen.Await("/resume ")))
	for end := time.Now().Add(time.Minute); time.Now().Before(end); time.Sleep(100 * time.Millisecond) {
		if text := screen.Text(); strings.Contains(text, "Ran echo 1") && !strings.Contains(text, "take your time") {
			break
		}
	}
	u.Model.Play(u.Shell("echo 3 > three"))
	screen.Submit("another way")
	awaitFile(t, u, screen, "three")
	sent := u.Model.Requests()
	i := slices.IndexFunc(sent, func(body string) bool { return strings.Contains(body, "forked this conversation") })
	if i < 0 || !strings.Contains(sent[i], "echo 1") || strings.Contains(sent[i], "take your time") {
		t.Errorf("after /resume, request %d of %d should have the first turn alone", i, len(sent))
	}
}

func TestCodexSubagents(t *testing.T) {
	t.Parallel()
	u := Codex.On(t, Machine(t, nil))
	u.Install()
	// The parent and the subagent take one command each, and each waits until the other has its own.
	meet := u.Shell(`touch "$HOME/$CODEX_THREAD_ID.here"; until [ "$(ls ~/*.here | wc -l)" = 2 ]; do sleep 0.1; done
		if [ "$CODEX_THREAD_ID" != "$CODEX_SESSION_ID" ]; then touch inner; exit 6; fi; until tm log --json | grep -q '"exit":6'; do sleep 0.1; done`)
	u.Work("delegate", Call{"collaboration.spawn_agent", object{"task_name": "t", "message": "help"}}, meet, meet)
	wantCalls(t, u, "spawn ok", "shell error A:inner exit 6 approximate", "shell ok approximate")
	if steps := u.Steps(); steps[2].Agent == "" || steps[3].Agent != "" {
		t.Errorf("the subagent's call is not told apart: %+v", steps[2:])
	}
	if copied := copyAt(t, u, 2); !strings.Contains(copied, `"name":"spawn_agent"`) || strings.Contains(copied, "CODEX_THREAD_ID") {
		t.Errorf("a fork in the subagent should end with its start:\n%s", copied)
	}
}
