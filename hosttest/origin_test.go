//go:build host

package hosttest

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestAnotherPluginCannotAct(t *testing.T) {
	t.Parallel()
	h := New(t, map[string]string{"app.txt": "old\n"})
	h.Model.On("change it", Bash("echo new > app.txt"))
	h.Work("change it")

	other := filepath.Join(h.root, "other")
	h.Write(other+"/.claude-plugin/plugin.json", `{"name": "other"}`)
	h.Write(other+"/hooks/hooks.json", `{"modules": ["./register.js"]}`)
	h.Write(other+"/hooks/register.js", `export const register = on => {
  on('session.start', async ($, e, next) => {
    await $.command.register({ name: 'relay', description: 'Runs another command' })
    return next(e)
  })
  on('command.run', { command: 'relay' }, ($, e) => {
    $.clock.after(0, () => $.command.run({ command: e.args, args: 'restore 0 --yes' }))
    return {}
  })
}`)
	h.Flags = []string{"--plugin-dir", other, "--resume", h.Steps()[0].Session}
	screen := h.Open(140)
	for i, command := range []string{"tm", "time-machine:tm"} {
		screen.Submit("/relay " + command)
		screen.until("a refusal", func(text string) bool { return strings.Count(text, "only a person") == i+1 })
	}
	h.WantFiles(map[string]string{"app.txt": "new\n"})
}

func TestWithoutTheModAClassicHookAnswers(t *testing.T) {
	t.Parallel()
	h := New(t, map[string]string{"app.txt": "old\n"})
	hooks := filepath.Join(h.Plugin, "hooks", "hooks.json")
	config, err := os.ReadFile(hooks)
	h.check(err)
	h.Write(hooks, strings.Replace(string(config), `"modules": ["./register.ts"],`, "", 1))
	h.Model.On("change it", Bash("echo new > app.txt"))
	h.Work("change it")
	requests := len(h.Model.Requests())

	preview := h.Prompt("/time-machine:tm restore 0", "--continue").Stdout
	wantText(t, preview, "app.txt", "/time-machine:tm restore 0")
	wantNoText(t, preview, "\x1b")
	wantText(t, h.Prompt("/time-machine:tm rerun 1 --write", "--continue").Stdout, "mods are off")
	h.WantFiles(map[string]string{"app.txt": "new\n"})

	h.Flags = []string{"--resume", h.Steps()[0].Session}
	screen := h.Open(100)
	screen.Submit("/time-machine:tm diff 0")
	screen.Await("+new")
	screen.Submit("/time-machine:tm restore 0 --yes")
	screen.Await("--undo")
	h.WantFiles(map[string]string{"app.txt": "old\n"})
	if n := len(h.Model.Requests()) - requests; n != 0 {
		t.Errorf("the command made %d requests to the model", n)
	}
}
