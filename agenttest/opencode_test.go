//go:build host

package agenttest

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// One session on the screen, for what only OpenCode's plugin does.
func TestOpenCodeOnScreen(t *testing.T) {
	t.Parallel()
	u := OpenCode.On(t, Machine(t, map[string]string{
		"a.txt":       "a\n",
		"big.test.js": "require('node:test')('breaks', () => { throw Error('no') })\n",
	}))

	u.Install()
	screen := u.Terminal(120, u.Command("--auto")...)
	screen.Await("Ask anything")

	u.Model.Play(
		u.Edit("a.txt", "absent", "b"),
		Call{"task", object{"description": "d", "prompt": "inner", "subagent_type": "general"}},
		u.Create("sub.txt", "s\n"),
	)
	u.Model.Together()
	u.Model.Play(
		u.Shell("API_KEY=sk-ant-api03-Zq8vX2mK9pL4wR7tY1nB5cD3 node --test big.test.js; status=$?; seq 3000; exit $status"),
		Call{"chronos_chronos_checkpoint", object{"description": "half way"}},
		u.Shell("tm restore 0 --yes"),
		u.Shell("echo i > i.txt; echo now-wait''ing; sleep 100"),
	)
	screen.Submit("the first prompt")
	screen.Await("now-waiting")
	screen.Press("Escape")
	screen.Await("again to interrupt")
	screen.Press("Escape")
	screen.Await("· interrupted")

	asked := len(u.Model.Requests())
	screen.Submit("/tm log")
	shown := screen.Await("baseline")
	wantText(t, shown, "/tm log", "sub.txt")
	steps := u.WantSteps("baseline", "edit error", "write ok A:sub.txt", "task ok", "bash error",
		"checkpoint", "chronos_chronos_checkpoint ok", "bash error", "bash interrupted A:i.txt")
	if steps[2].Agent == "" || steps[8].Approximate || steps[8].Turn != 1 {
		t.Errorf("the subagent's step is %#v, and the interrupted one %#v", steps[2], steps[8])
	}
	wantText(t, steps[7].Result, "only a person may do this")
	wantText(t, u.Must("tm", "show", "4", "--json"), "breaks", "msg_")
	wantText(t, u.Must("tm", "log", "--turns"), "the first prompt")

	// The line was masked, so only OpenCode's database has it.
	wantText(t, u.Must("tm", "show", "4", "--json"), `"lossy":true`)
	wantText(t, u.Must("tm", "rerun", "4", "--isolated", "--yes"), "no change in the 19")
	if watcher := records[struct{ Watcher struct{ Events int } }](t, u.Must("tm", "status", "--json"))[0].Watcher; watcher.Events < 5 {
		t.Errorf("the resident recorder took %d events", watcher.Events)
	}

	screen.Submit("/tm restore 0 --yes")
	screen.Await("Done")
	if _, err := os.Stat(u.Abs("sub.txt")); err == nil || len(u.Model.Requests()) != asked {
		t.Errorf("/tm left sub.txt (%v), or called the model", err)
	}

	// The next turn hears of the restore, and goes on when the programs are deleted in the middle of it.
	u.Model.Play(u.Shell("true"))
	u.Model.Then(func() { os.RemoveAll(filepath.Join(u.Home, ".local", "bin")) })
	u.Model.Play(u.Create("late.txt", "l\n"), u.Shell("cat late.txt; echo still-work''ing"))
	screen.Submit("go on")
	screen.Await("still-working")
	last := u.Model.Requests()[len(u.Model.Requests())-1]
	if !strings.Contains(last, "Your earlier reads of them are stale") || strings.Contains(last, "/tm log") {
		t.Errorf("the model was not told of the restore, or was sent what /tm printed:\n%s", last[max(0, len(last)-3000):])
	}
}
