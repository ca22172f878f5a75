package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"timemachine/internal/engine/settings"
	"timemachine/internal/engine/store"
)

const withRollback = `"modelTools": "rollback",`

func TestModelToolsChoosesTheTools(t *testing.T) {
	for config, want := range map[string]string{
		`"modelTools": "off"`: "",
		"":                    "checkpoint diff list_checkpoints why",
		withRollback:          "checkpoint diff list_checkpoints rollback why",
	} {
		t.Run(config, func(t *testing.T) {
			c := connect(t, config)
			listed, err := c.session.ListTools(t.Context(), nil)
			c.check(err)
			var names []string
			for _, tool := range listed.Tools {
				names = append(names, strings.TrimPrefix(tool.Name, "chronos_"))
			}
			if slices.Sort(names); strings.Join(names, " ") != want {
				t.Errorf("offered %q, want %q", names, want)
			}
		})
	}
}

func TestCheckpointDiffAndRollback(t *testing.T) {
	c := connect(t, withRollback)
	if r := c.ok("list_checkpoints", nil); r.Checkpoints == nil || len(r.Checkpoints) > 0 {
		t.Errorf("a new project lists %+v", r)
	}
	c.write("a.txt", "one\n")
	first := c.ok("checkpoint", args{"description": "first"})
	if again := c.ok("checkpoint", nil); again.Commit != first.Commit || first.Commit == "" {
		t.Errorf("the same files gave commits %q and %q", first.Commit, again.Commit)
	}
	c.write("a.txt", "two\n")
	c.write("b.txt", "new\n")
	since := c.ok("diff", args{"from_checkpoint": first.ID})
	wantText(t, since.Diff+since.Stat+fmt.Sprint(since.NewFiles), "-one\n+two\n", "2 files changed, +2 -1", "[b.txt]")
	second := c.ok("checkpoint", args{"description": "second"})
	for _, span := range []args{{"checkpoint_id": second.ID}, {"from_checkpoint": first.ID, "to_checkpoint": "latest"}} {
		if r := c.ok("diff", span); r.Diff != since.Diff || r.Truncated {
			t.Errorf("%v: %+v", span, r)
		}
	}

	c.ok("rollback", args{"checkpoint_id": first.ID, "clean": false})
	c.holds("a.txt", "one\n")
	c.holds("b.txt", "new\n")
	back := c.ok("rollback", args{"checkpoint_id": first.ID})
	wantText(t, fmt.Sprint(back.Changed), "[map[change:D path:b.txt]]")
	c.holds("b.txt", "")
	c.ok("rollback", args{"checkpoint_id": back.Safety})
	c.holds("b.txt", "new\n")

	c.ok("rollback", args{"checkpoint_id": "latest"})
	c.holds("a.txt", "two\n")
	if r := c.ok("rollback", args{"checkpoint_id": "latest"}); fmt.Sprint(r.Changed) != "[]" || r.Safety != "" {
		t.Errorf("the second rollback did %+v", r)
	}
	var kinds []string
	for _, checkpoint := range c.ok("list_checkpoints", nil).Checkpoints {
		kinds = append(kinds, checkpoint.Kind)
	}
	wantText(t, fmt.Sprint(kinds), "[safety safety safety safety manual manual manual]")

	c.configure("")
	c.fails("rollback", args{"checkpoint_id": first.ID}, "turned off")
	c.holds("a.txt", "two\n")
}

func TestFailuresAreAnswers(t *testing.T) {
	c := connect(t, withRollback)
	c.fails("rollback", args{"checkpoint_id": "latest"}, "no checkpoint yet")
	c.ok("checkpoint", nil)
	c.write("a.txt", "kept\n")
	c.fails("checkpoint", args{"description": []int{1}}, "must be a string")
	c.fails("checkpoint", []int{1}, "JSON object")
	for _, limit := range []any{0, -1, 1.5, "many", true} {
		c.fails("list_checkpoints", args{"limit": limit}, "whole number")
	}
	c.fails("diff", nil, "name a checkpoint")
	c.fails("diff", args{"checkpoint_id": "1", "to_checkpoint": "1"}, "not both")
	c.fails("diff", args{"checkpoint_id": "WORKTREE"}, "not a checkpoint")
	c.fails("diff", args{"from_checkpoint": "WORKTREE"}, "both sides")
	for _, id := range []string{"99", "other:1", "../x:1", "--all"} {
		c.fails("diff", args{"from_checkpoint": id}, "no checkpoint")
		c.fails("rollback", args{"checkpoint_id": id}, "no checkpoint")
	}
	c.fails("rollback", nil, "checkpoint_id is required")
	c.fails("rollback", args{"checkpoint_id": "latest", "claen": false}, "unknown argument")
	c.fails("rollback", args{"checkpoint_id": "latest", "clean": "no"}, "must be a boolean")
	c.fails("why", nil, "test")
	c.fails("why", args{"step": 99}, "no step 99")
	c.holds("a.txt", "kept\n")
}

func TestDiffIsMaskedBeforeItIsCut(t *testing.T) {
	c := connect(t, "")
	line := strings.Repeat("MIIEvQIBADANBgkq", 4) + "\n"
	key := func(middle string) string {
		return "-----BEGIN PRIVATE KEY-----\n" + strings.Repeat(line, 8) + middle + line[8:] + strings.Repeat(line, 8) + "-----END PRIVATE KEY-----\n"
	}
	c.write("key.txt", key("AAAAAAAA")+"before\n")
	c.write("app.conf", "API_TOKEN=hunter2hunter2\nNAME=é")
	c.ok("checkpoint", nil)
	c.write(".env", "UPSTREAM=hunter4\n")
	c.write("id_rsa", "hunter5\n")
	c.write("key.txt", key("BBBBBBBB")+"after\n")
	c.write("app.conf", "API_TOKEN=hunter3hunter3\nNAME=éé")
	whole := c.ok("diff", args{"from_checkpoint": "latest"}).Diff
	wantText(t, whole, "-API_TOKEN=[masked]\n", "+API_TOKEN=[masked]\n+NAME=éé\n\\ No newline", "-before\n+after\n", "+UPSTREAM=[masked]\n")
	if strings.Contains(whole, "hunter") || strings.Contains(whole, "MIIE") {
		t.Errorf("a secret shows in:\n%s", whole)
	}
	size := utf8.RuneCountInString(whole)
	for _, limit := range []int{1, size / 3, size - 1, size} {
		r := c.ok("diff", args{"from_checkpoint": "latest", "max_chars": limit})
		if r.Diff != string([]rune(whole)[:limit]) || r.Truncated != (limit < size) {
			t.Errorf("max_chars %d of %d: %+v", limit, size, r)
		}
	}
}

func TestSettingsTakeEffect(t *testing.T) {
	c := connect(t, withRollback+`"maxCheckpoints": 2, "maxDiffChars": 30, "cleanUntracked": false, "autoSnapshot": false,
		"ignored": ["*.log"], "maxFileSize": 100, "timeoutSeconds": 20`)
	for _, description := range []string{"a", "b", "c"} {
		c.ok("checkpoint", args{"description": description})
	}
	c.hooked("shell", "Bash", "write", func() { c.write("new.txt", "new\n") })
	if r := c.ok("list_checkpoints", args{"limit": 10}); len(r.Checkpoints) != 2 || r.Checkpoints[0].Description != "c" || !r.More {
		t.Errorf("the list is %+v", r)
	}
	c.write("run.log", "noise\n")
	c.write("big", strings.Repeat("x", 200))
	r := c.ok("diff", args{"from_checkpoint": "latest", "max_chars": 1000})
	if len(r.Diff) != 30 || !r.Truncated || fmt.Sprint(r.NewFiles, r.NotCovered) != "[new.txt] [{big too large}]" {
		t.Errorf("the diff is %+v", r)
	}
	c.ok("rollback", args{"checkpoint_id": "latest", "clean": true})
	c.holds("new.txt", "new\n")

	c.configure(`"timeoutSeconds": 0.05`)
	st, err := store.Open(settings.Settings{StoreDir: filepath.Dir(c.Store(c.Project))}, c.Project)
	c.check(err)
	lock, err := st.Lock(t.Context())
	c.check(err)
	c.fails("checkpoint", nil, "another snapshot")
	c.check(lock.Close())

	c.configure(fmt.Sprintf(`"workspace": %q, "storeDir": %q`, c.Work, t.TempDir()))
	c.ok("checkpoint", nil)
	c.check(os.Remove(filepath.Join(c.Project, "new.txt")))
	wantText(t, c.ok("diff", args{"from_checkpoint": "latest"}).Stat, "D project/new.txt")
}

func TestCallsFollowTheSessionAndARollbackIsOwnedOnce(t *testing.T) {
	for _, prefix := range []string{"mcp__plugin_time-machine_chronos__chronos_", "mcp__by-hand__chronos_"} {
		t.Run(prefix, func(t *testing.T) {
			c := connect(t, withRollback, "CLAUDECODE=1", "CLAUDE_CODE_SESSION_ID=old")
			c.write("a.txt", "one\n")
			c.hooked("old", "Bash", "edit", func() { c.write("a.txt", "two\n") })
			c.hook("old", "SessionEnd", args{"reason": "clear"})
			wantText(t, fmt.Sprint(c.ok("list_checkpoints", nil).Checkpoints), "old:1^", "auto Bash before edit")

			back := args{"checkpoint_id": "old:1^"}
			c.fails("rollback", back, "no permission check")
			c.hooked("new", "Bash", "shell", func() { c.fails("rollback", back, "no permission check") })
			c.holds("a.txt", "two\n")
			c.hooked("new", prefix+"rollback", "asked", func() { wantText(t, c.ok("rollback", back).Safety, "new:2^") })
			c.holds("a.txt", "one\n")
			c.callID = "asked"
			c.fails("rollback", args{"checkpoint_id": "new:2^"}, "no permission check")

			log := c.tm(0, "", "log", "--json", "--session", "new")
			if strings.Count(log, `"files":`) != 1 || strings.Count(log, `"kind":"restore"`) != 1 {
				t.Errorf("the timeline is\n%s", log)
			}
			looked := strings.Contains(c.tm(0, "", "show", "new:3", "--json"), "snapshot_ms")
			if looked == strings.Contains(prefix, "plugin") {
				t.Errorf("the recorder took a snapshot: %v", looked)
			}
		})
	}
}

func TestWhyRanksAndRunsNothing(t *testing.T) {
	c := connect(t, "")
	run := args{"tool_name": "Bash", "tool_input": args{"command": "go test ./..."}, "tool_use_id": "pass"}
	c.write("a.go", "package a\n"+strings.Repeat("// old\n", 15)+"// end\n")
	c.hook("s", "PreToolUse", run)
	run["tool_response"] = args{"stdout": "ok  \ta\t0.1s\n"}
	c.hook("s", "PostToolUse", run)
	c.hooked("s", "Bash", "edit", func() { c.write("a.go", "package a\nvar password = \"hunter2hunter2\"\n// end\n") })
	run["tool_use_id"], run["error"] = "fail", "Exit code 1\n--- FAIL: TestA (0.00s)\nFAIL\nFAIL\ta\t0.1s\n"
	c.hook("s", "PreToolUse", run)
	c.hook("s", "PostToolUseFailure", run)
	for _, question := range []args{nil, {"step": 3}, {"step": "s:3"}} {
		wantText(t, fmt.Sprint(c.ok("why", question).Suspects), "[{a.go M @@", "-… 3 more\n"+`+var password = "[masked]"`+"\n // end\n")
	}
}

func TestChronosInAShell(t *testing.T) {
	c := connect(t, `"modelTools": "off"`)
	wantText(t, c.tm(0, "", "chronos", "--format", "tree"), "no checkpoints yet")
	wantText(t, c.tm(0, "TM_SLASH=1", "chronos", "help"), "/chronos rollback ID|latest")
	c.write("a.txt", "one\n")
	wantText(t, c.tm(0, "", "chronos", "checkpoint", "all", "\x1b[2Jwell"), "checkpoint shell:1")
	if list := c.tm(0, "", "chronos"); !strings.HasPrefix(list, "shell:1\t") || strings.Contains(list, "\x1b") {
		t.Errorf("the list is %q", list)
	}
	c.write("a.txt", "two\n")
	c.write("b.txt", "new\n")
	wantText(t, c.tm(0, "", "chronos", "diff", "latest", "WORKTREE"), "-one\n+two\n")
	wantText(t, c.tm(2, "", "chronos", "rolback"), `did you mean "rollback"?`)
	c.tm(2, "", "chronos", "rollback")
	c.tm(3, "CLAUDECODE=1", "chronos", "rollback", "latest")
	c.tm(3, "TM_SLASH=1", "chronos", "rollback", "latest")
	c.holds("a.txt", "two\n")
	wantText(t, c.tm(0, "", "chronos", "rollback", "latest", "--no-clean"), "M a.txt", "to undo it")
	c.holds("a.txt", "one\n")
	c.holds("b.txt", "new\n")
	wantText(t, c.tm(0, "", "chronos", "list", "--json"), `{"status":"ok","checkpoints":[{"id":"shell:3^"`)
}

func TestLatestIsNeverAnotherAgents(t *testing.T) {
	c := connect(t, withRollback)
	for _, session := range []string{"mine", "theirs"} {
		c.hook(session, "UserPromptSubmit", args{"prompt": "work", "prompt_id": session})
		c.hooked(session, "Bash", "by-"+session, func() { c.write(session, "new\n") })
	}
	c.fails("rollback", args{"checkpoint_id": "latest"}, "2 sessions are live")
	c.holds("theirs", "new\n")
	c.hooked("mine", "mcp__plugin_time-machine_chronos__chronos_diff", "look", func() {
		wantText(t, c.ok("diff", args{"checkpoint_id": "latest"}).Stat, "A mine |")
	})
}

func TestLatestIsNotThatOfAnotherHostAtWork(t *testing.T) {
	c := connect(t, "")
	c.write("a.txt", "old\n")
	c.hooked("mine", "Bash", "edit", func() { c.write("a.txt", "new\n") })
	for _, phase := range []string{"before", "after"} {
		cmd := c.Command("tm-record")
		cmd.Stdin = strings.NewReader(fmt.Sprintf(`{"agent":"other","session":"theirs","tool":"patch","phase":%q,"root":%q}`, phase, c.Project))
		c.check(cmd.Run())
		if phase == "before" {
			c.write("b.txt", "theirs\n")
		}
	}
	wantText(t, c.tm(0, "", "chronos", "diff", "latest", "--session", "mine"), "-old\n+new\n")
	wantText(t, c.tm(0, "", "chronos", "diff", "latest", "--session", "theirs"), "+theirs\n")
}

func TestAFailureInJSONHasAStatus(t *testing.T) {
	c := connect(t, "")
	wantText(t, c.tm(1, "", "chronos", "diff", "latest", "--json"), `{"status":"error","error":"there is no checkpoint yet"`)
	wantText(t, c.tm(3, "CLAUDECODE=1", "chronos", "rollback", "latest", "--json"), `{"status":"error"`)
}
