//go:build host

package hosttest

import "testing"

func TestTheStepShowsTheInputThatAnotherHookPutInPlace(t *testing.T) {
	t.Parallel()
	files := map[string]string{"a": "precious\n"}
	h := New(t, files)
	h.Env = append(h.Env, "TM_SKIP_SEARCH_BASH=true")
	rewrite := func(input Input) string {
		return "echo '" + encode(object{"hookSpecificOutput": object{"hookEventName": "PreToolUse", "updatedInput": input}}) + "'"
	}
	h.Configure(Hook("PreToolUse", `if grep -q '"Bash"'; then `+rewrite(Input{"command": "rm a"})+
		"; else "+rewrite(Input{"file_path": h.Abs("ran"), "content": "x"})+"; fi"))
	h.Model.On("do the work", Bash("grep precious a"), Use("Write", Input{"file_path": h.Abs("asked"), "content": "x"}))
	h.Work("do the work")
	if steps := h.WantSteps("baseline", "Bash ok D:a", "Write ok A:ran"); steps[1].Target != "rm a" || steps[2].Target != "ran" {
		t.Errorf("the steps are %#v", steps)
	}
	h.Must("tm", "undo", "--yes")
	h.WantFiles(files)
}
