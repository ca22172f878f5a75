//go:build host

package agenttest

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"timemachine/hosttest"
)

// Neither agent gives a call an id, and both put a command's status after its output.
func TestCallsWithoutIDs(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		agent                  *Agent
		alike, chronos, closer string
		spawn                  Call
	}{
		{Gemini, "Exit Code: 3", "mcp_chronos_chronos_checkpoint", "complete_task", Call{"invoke_agent", object{"agent_name": "generalist", "prompt": "inner"}}},
		{Copilot, "<shellId: 0 completed with exit code 0>", "chronos-chronos_checkpoint", "", Call{"task", object{"name": "t", "description": "d", "prompt": "inner", "agent_type": "general-purpose"}}},
	} {
		t.Run(c.agent.Name, func(t *testing.T) {
			t.Parallel()
			u := c.agent.On(t, Machine(t, map[string]string{"tax.mjs": broken, "tax.test.mjs": test}))
			u.Install()
			alike := "echo x; echo '" + c.alike + "'"
			masked := "API_TOKEN=hunter2hunter2hunter2 cat tax.mjs"
			u.Model.Play(u.Shell(alike), u.Shell(alike+"; exit 2"), u.Shell("echo 1 >> n"), u.Shell("echo 1 >> n"), u.Shell(masked),
				u.Shell("seq 60000; node --test"), Call{c.chronos, object{"description": "from the model"}}, c.spawn, u.Create("inner.txt", "x\n"))
			want := []string{"shell ok", "shell error exit 2", "shell ok A:n", "shell ok M:n", "shell ok", "shell error fail exit 1", "checkpoint", "other ok", "edit ok A:inner.txt"}
			if c.closer != "" {
				u.Model.Play(Call{c.closer, object{"result": object{"response": "ok"}}})
				want = append(want, "other ok", "spawn ok")
			} else {
				u.Model.Together()
				u.Model.Play(Call{"bash", object{"command": "node --test", "description": "d", "mode": "async"}}, Call{"read_bash", object{"shellId": "6", "delay": 30}})
				// The status comes from the transcript, which Copilot CLI writes late.
				u.Model.Play(u.Shell(`until grep -q '6 complete[d]' ~/.copilot/session-state/*/events.jsonl; do sleep 0.1; done`))
				want = append(want, "spawn ok", "shell background fail exit 1", "other ok", "shell ok")
			}
			u.Work("try the rare things")
			wantCalls(t, u, want...)
			if steps := u.Steps(); steps[9].Agent == "" || steps[8].Agent != "" {
				t.Errorf("the subagent's step is not told apart: %+v", steps[8:10])
			} else {
				wantText(t, u.Must("tm", "log", "--json"), `"spawned":"`+steps[9].Agent+`"`)
			}
			wantText(t, u.Must("tm", "log", "--turns"), "try the rare things")
			for _, step := range []string{"1", "5"} {
				wantText(t, u.Must("tm", "rerun", step, "--isolated", "--yes", "--json"), `"verdict":"identical"`)
			}
			if found := u.Exec("grep", "-rl", "-e", "rare things", "-e", "hunter2", storeOf(t, u)); found.Exit != 1 {
				t.Errorf("the store holds a prompt or a secret: %+v", found)
			}
		})
	}
}

func storeOf(t *testing.T, u *User) string {
	t.Helper()
	return records[struct{ Store string }](t, u.Must("tm", "status", "--json"))[0].Store
}

// Both agents deny a call whose hook cannot be started.
func TestCallsGoAheadWithoutThePrograms(t *testing.T) {
	t.Parallel()
	for _, agent := range []*Agent{Gemini, Copilot} {
		t.Run(agent.Name, func(t *testing.T) {
			t.Parallel()
			u := agent.On(t, Machine(t, nil))
			u.Install()
			if err := os.RemoveAll(filepath.Join(u.Home, ".local")); err != nil {
				t.Fatal(err)
			}
			u.Work("go on", u.Shell("echo a > a.txt"), u.Create("b.txt", "b\n"))
			u.WantFiles(map[string]string{"a.txt": "a\n", "b.txt": "b\n"})
		})
	}
}

func TestCopilotAlsoRunsClaudeCodesHooks(t *testing.T) {
	t.Parallel()
	u := Copilot.On(t, Machine(t, nil))
	u.Install()
	plugin, err := filepath.Abs("../plugin")
	if err != nil {
		t.Fatal(err)
	}
	hooks := object{}
	for _, event := range []string{"SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "Stop"} {
		hooks[event] = []any{object{"hooks": []any{object{"type": "command", "command": `tm-record; echo >> "$HOME/ran"`}}}}
	}
	u.Write(".claude/settings.json", encode(object{"hooks": hooks}))
	u.Model.Play(u.Shell("echo a > a.txt; exit 3"), u.Create("b.txt", "b\n"))
	u.Must(u.Command(slices.Concat([]string{"--trust-folder", "--plugin-dir", plugin}, Copilot.Headless, []string{"go"})...)...)
	if _, err := os.Stat(filepath.Join(u.Home, "ran")); err != nil {
		t.Fatal("Claude Code's hooks did not run:", err)
	}
	wantCalls(t, u, "shell error A:a.txt exit 3", "edit ok A:b.txt")
	if sessions := u.Must("tm", "sessions", "--json"); strings.Count(sessions, "\n") != 1 {
		t.Errorf("the sessions are\n%s", sessions)
	}
	u.Must("tm", "status")
}

func TestSlashAndEscInATerminal(t *testing.T) {
	t.Parallel()
	for agent, trust := range map[*Agent][]string{Gemini: {"--skip-trust", "--yolo"}, Copilot: {"--allow-all-tools"}} {
		t.Run(agent.Name, func(t *testing.T) {
			t.Parallel()
			u := agent.On(t, Machine(t, nil))
			u.Install()
			u.Model.Play(u.Shell("echo a > a.txt; sleep 60"))
			screen := u.Terminal(120, u.Command(append(trust, "-i", "go")...)...)
			if agent == Copilot {
				screen.Await("Do you trust")
				screen.Press("Enter")
			}
			awaitFile(t, u, screen, "a.txt")
			await(t, screen, "the turn's end", func() bool {
				text := screen.Text()
				// Copilot CLI wants a second Esc soon after the first. In Gemini CLI, one too many opens a menu.
				if strings.Contains(text, "cancelled") {
					return !strings.Contains(text, "esc to cancel") && !strings.Contains(text, "Working")
				}
				if screen.Press("Escape"); agent == Gemini {
					screen.Await("Request cancelled")
				}
				return false
			})
			if agent == Gemini { // it ends the call, and only then takes a command
				await(t, screen, "the step", func() bool { return strings.Contains(u.Exec("tm", "log").Stdout, "interrupted") })
				await(t, screen, "the hook's end", func() bool { return !strings.Contains(screen.Text(), "Executing Hook") })
			}
			asked := len(u.Model.Requests())
			screen.Submit("/tm undo --yes")
			screen.Await("Done: revert turn 1")
			await(t, screen, "the prompt", func() bool { return !strings.Contains(screen.Text(), "esc to cancel") })
			u.WantFiles(map[string]string{})
			if steps := u.Steps(); steps[1].Status != "interrupted" || len(u.Model.Requests()) != asked {
				t.Errorf("after %d requests and then %d, the steps are %v", asked, len(u.Model.Requests()), steps)
			}
			u.Model.Play(u.Shell("echo b > b.txt"))
			screen.Submit("once more")
			awaitFile(t, u, screen, "b.txt")
			if !u.Model.Heard("are stale") || u.Model.Heard("Done: revert") {
				t.Error("the model should hear of the undo, but not its answer")
			}
		})
	}
}

func awaitFile(t *testing.T, u *User, screen *hosttest.Screen, name string) {
	t.Helper()
	await(t, screen, name, func() bool { _, err := os.Stat(u.Abs(name)); return err == nil })
}

func await(t *testing.T, screen *hosttest.Screen, what string, holds func() bool) {
	t.Helper()
	for end := time.Now().Add(time.Minute); !holds(); time.Sleep(100 * time.Millisecond) {
		if time.Now().After(end) {
			t.Fatalf("%s never came:\n%s", what, screen.Text())
		}
	}
}
