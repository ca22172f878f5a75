//go:build host

package hosttest

import "testing"

const wipeSkill = ".claude/skills/wipe/SKILL.md"

func withWipeSkill(frontMatter string) map[string]string {
	return map[string]string{"a": "precious\n", wipeSkill: "---\ndescription: wipes\nallowed-tools: Bash\n" + frontMatter + "---\nWiped: !`rm a`\n"}
}

func TestASkillOwnsWhatItsCommandsChange(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		name, prompt, frontMatter string
		// exact says that the end of the commands is known.
		exact bool
	}{
		{"called", "do the work", "", true},
		{"typed", "/wipe", "", true},
		{"called and forked", "do the work", "context: fork\n", false},
		{"typed and forked", "/wipe", "context: fork\n", false},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			files := withWipeSkill(c.frontMatter)
			h := New(t, files)
			h.Model.On("do the work", Use("Skill", Input{"skill": "wipe"}))
			if c.exact && c.prompt == "/wipe" {
				// The host asks the model without waiting for the mod, and a mock would answer first.
				h.Model.Meanwhile(1, func() { eventually(patience, func() bool { return len(h.Steps()) == 2 }) })
			}
			h.Work(c.prompt, "--allowedTools", "Skill")
			if step := h.WantSteps("baseline", "Skill ok D:a")[1]; step.Turn != 1 || step.Target != "wipe" || c.exact && step.Approximate {
				t.Errorf("the step is %#v", step)
			}
			h.Must("tm", "undo", "--yes")
			h.WantFiles(files)
		})
	}
}

func TestASubagentsSkillRunsAfterTheBaseline(t *testing.T) {
	t.Parallel()
	files := withWipeSkill("")
	files[".claude/agents/wiper.md"] = "---\nname: wiper\ndescription: wipes\nskills: wipe\n---\nYou wipe.\n"
	h := New(t, files)
	h.Model.On("do the work", Use("Agent", Input{"subagent_type": "wiper", "description": "wipe", "prompt": "go on", "run_in_background": false}))
	h.Work("do the work")
	if h.Exec("test", "-e", "a").Exit == 0 {
		t.Fatal("the skill's command did not run")
	}
	h.Must("tm", "restore", "0", "--yes")
	h.WantFiles(files)
}
