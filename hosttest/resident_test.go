//go:build host

package hosttest

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

// running returns the process of this host whose command line holds the text, or 0.
func (h *Host) running(text string) int {
	folders, _ := filepath.Glob("/proc/[0-9]*")
	for _, folder := range folders {
		line, _ := os.ReadFile(folder + "/cmdline") // a process may end meanwhile
		env, _ := os.ReadFile(folder + "/environ")
		if bytes.Contains(line, []byte(text)) && bytes.Contains(env, []byte("HOME="+h.Home+"\x00")) {
			pid, _ := strconv.Atoi(filepath.Base(folder))
			return pid
		}
	}
	return 0
}

// awaitRelay returns the relay's process once the mod can have heard from it.
func (h *Host) awaitRelay() (pid int) {
	if !eventually(patience/4, func() bool {
		pid = h.running("/tm-mcp\x00relay")
		links, _ := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", pid))
		return slices.ContainsFunc(links, func(link string) bool {
			to, _ := os.Readlink(link)
			return strings.HasPrefix(to, "socket:") && !isStdio(link)
		})
	}) {
		h.t.Error("no relay was started")
	}
	time.Sleep(200 * time.Millisecond)
	return pid
}

func isStdio(link string) bool { return slices.Contains([]string{"0", "1", "2"}, filepath.Base(link)) }

func (h *Host) watcher() (state struct{ PID, Events int }) {
	var status struct{ Watcher json.RawMessage }
	h.check(json.Unmarshal([]byte(h.Must(filepath.Join(binDir, "tm"), "status", "--json")), &status))
	h.check(json.Unmarshal(status.Watcher, &state))
	return state
}

func (h *Host) signal(pid int, signal syscall.Signal) {
	if pid <= 0 || syscall.Kill(pid, signal) != nil {
		h.t.Errorf("there is no process %d to signal", pid)
	}
}

// spyOnLauncher has the launcher run a line first, and returns a count of the recorders that it has started.
func (h *Host) spyOnLauncher(line string) (starts func() int) {
	launcher := filepath.Join(h.Plugin, "libexec", "launch")
	h.Write(launcher, strings.Replace(h.Must("cat", launcher), "\n", "\necho \"$*\" >>~/launched; "+line+"\n", 1))
	return func() int { return strings.Count(h.Must("cat", h.Home+"/launched"), "tm-record\n") }
}

func TestBothRoutesRecordTheSame(t *testing.T) {
	t.Parallel()
	for _, route := range []string{"resident", "no mods"} {
		t.Run(route, func(t *testing.T) {
			t.Parallel()
			h := New(t, map[string]string{"a": "a\n", "sub/b": "b\n"})
			h.Env, h.Flags = []string{"TM_MODEL_TOOLS=off"}, []string{"--strict-mcp-config"} // and no MCP server
			starts := h.spyOnLauncher(":")
			mine := []object{{"hooks": []object{{"type": "command", "command": "cat >>~/heard"}}}}
			h.Configure(object{"hooks": object{"PreToolUse": mine, "PostToolUse": mine, "PostToolUseFailure": mine, "PostToolBatch": mine}})
			if route == "no mods" {
				h.Must("sed", "-i", `s|"modules": \["./register.ts"\],||`, h.Plugin+"/hooks/hooks.json")
				h.check(os.RemoveAll(h.Plugin + "/resident/hooks"))
			}
			read := func(name string) Call { return Call{"Read", Input{"file_path": h.Abs(name)}} }
			h.Model.On("help", Bash("echo 1 > helped"))
			h.Model.On("work", Bash("cd sub"),
				Reply{read("a"), read("sub/b"), {"Write", Input{"file_path": h.Abs("a"), "content": "new\n"}}, {"Bash", Input{"command": "rm b; exit 3"}}},
				Use("Edit", Input{"file_path": h.Abs("a"), "old_string": "absent", "new_string": "x"}),
				Reply{read("missing")},
				Bash("true"), Reply{read("a")},
				Use("Agent", Input{"description": "help", "prompt": "help", "run_in_background": false}))
			var before, started int
			h.Model.Meanwhile(2, func() {
				if route == "resident" {
					h.awaitRelay()
				}
				before = starts()
			})
			h.Model.Meanwhile(6, func() { h.Must("tm", "restore", "0", "--yes") })
			h.Model.Meanwhile(7, func() { started = starts() - before })
			h.Work("work")

			steps := h.WantSteps("baseline", "Bash ok", "Read ok", "Read ok", "Write ok M:a", "Bash error D:sub/b", "Edit error", "Read error",
				"Bash ok", "restore M:a A:sub/b", "Read ok", "Bash ok A:sub/helped", "Agent ok")
			if steps[11].Agent == "" || steps[5].Exit != 3 || steps[5].Cwd != "sub" || steps[11].Turn != 1 {
				t.Errorf("the commands are recorded as %+v and %+v", steps[5], steps[11])
			}
			if (started == 0) != (route == "resident") || h.watcher().Events == 0 {
				t.Errorf("the calls started %d recorders, and the watcher is %+v", started, h.watcher())
			}
			if n := strings.Count(h.Model.Requests()[6], "Your earlier reads of them are stale"); n != 1 {
				t.Errorf("%d notes came with the Read after the restore", n)
			}
			wantNoText(t, h.Must("tm", "status"), "without running")
			heard := h.Must("cat", h.Home+"/heard")
			for event, want := range map[string]int{"PreToolUse": 10, "PostToolUse": 8, "PostToolUseFailure": 2, "PostToolBatch": 8} {
				if got := strings.Count(heard, `"hook_event_name":"`+event+`"`); got != want {
					t.Errorf("the user's own hook ran for %d of %d %s events", got, want, event)
				}
			}
			if h.Model.Heard("mcp__") {
				t.Error("the model was offered a tool")
			}
			if !eventually(5*time.Second, func() bool { return h.running("/tm-mcp\x00relay") == 0 }) {
				t.Error("the relay outlived Claude Code")
			}
		})
	}
}

// Each fault comes just before a call that destroys a file which only its snapshot can have saved.
func TestNoFaultLosesOrDoublesACall(t *testing.T) {
	t.Parallel()
	h := New(t, map[string]string{"a": "a\n"})
	bin := filepath.Join(h.Home, "bin")
	h.check(os.CopyFS(bin, os.DirFS(binDir)))
	h.Path = []string{bin}
	h.spyOnLauncher(`[ "$2" != relay ] || while [ -e ~/slow ]; do sleep 0.1; done`)
	h.Write(h.Home+"/slow", "")
	screen := h.Open(120)
	upgrade := func() {
		version := strings.TrimSpace(h.Must("tm-record", "--version"))
		data, err := os.ReadFile(bin + "/tm-mcp")
		h.check(err)
		h.check(os.WriteFile(bin+"/next", bytes.ReplaceAll(data, []byte(version), []byte("x"+version[1:])), 0o755))
		h.check(os.Rename(bin+"/next", bin+"/tm-mcp"))
	}
	var stopped int
	want := []string{"baseline"}
	for i, fault := range []struct {
		name string
		do   func()
	}{
		{"slow to start", func() {}},
		{"relay killed", func() { h.check(os.Remove(h.Home + "/slow")); h.signal(h.awaitRelay(), syscall.SIGKILL) }},
		{"relay stopped", func() { stopped = h.awaitRelay(); h.signal(stopped, syscall.SIGSTOP) }},
		{"relay woken", func() { _ = syscall.Kill(stopped, syscall.SIGCONT); h.awaitRelay() }}, // the host may have killed it
		{"watcher killed", func() { h.awaitRelay(); h.signal(h.watcher().PID, syscall.SIGKILL) }},
		{"watcher stopped", func() { h.awaitRelay(); h.signal(h.watcher().PID, syscall.SIGSTOP) }},
		{"relay killed in an event", func() {
			relay, watcher := h.awaitRelay(), h.watcher().PID
			h.signal(watcher, syscall.SIGSTOP)
			time.AfterFunc(500*time.Millisecond, func() { _, _ = syscall.Kill(relay, syscall.SIGKILL), syscall.Kill(watcher, syscall.SIGCONT) })
		}},
		{"upgraded", func() { h.awaitRelay(); upgrade() }},
		{"another version", func() { h.awaitRelay() }},
	} {
		first := len(h.Model.Requests()) + 1
		h.Model.On(fault.name, Bash("rm doomed"), Use("Read", Input{"file_path": h.Abs("a")}))
		h.Model.Meanwhile(first, func() { h.Write("doomed", fault.name); fault.do() })
		screen.Submit(fault.name)
		text := screen.until("the end of "+fault.name, func(text string) bool {
			return strings.Count(text, Done) > i && !strings.Contains(text, "esc to interrupt")
		})
		wantNoText(t, strings.ToLower(text), "hook failed", "hook error", "missed")
		if i > 0 {
			want = append(want, "external A:doomed")
		}
		want = append(want, "Bash ok D:doomed", "Read ok")
		h.WantSteps(want...)
		if got := h.Must("tm", "cat", strconv.Itoa(len(want)-3), "doomed"); got != fault.name {
			t.Errorf("%s: the snapshot before the call holds %q", fault.name, got)
		}
	}
}

func TestTwoSessionsShareTheResidentRecorder(t *testing.T) {
	t.Parallel()
	h := New(t, nil)
	h.Model.On("first", Bash("echo 1 > one"), Bash("echo 3 > three"))
	h.Model.On("second", Bash("echo 2 > two"))
	var second []Step
	h.Model.Meanwhile(2, func() { h.Work("second"); second = h.Steps() })
	h.Work("first")
	h.WantSteps("baseline", "Bash ok A:one", "external A:two", "Bash ok A:three")
	if got := fmt.Sprint(second); got != "[baseline Bash ok A:two]" {
		t.Errorf("the second session has %s", got)
	}
}

// The mod outlasts the hooks that it stands in for, and must not record on its own.
func TestSwitchingOffInASessionStopsTheRecording(t *testing.T) {
	t.Parallel()
	h := New(t, nil)
	h.Plugin = ""
	h.Write(".tmignore", ".claude\n")
	h.Write(".claude/settings.json", "{}")
	h.Must("tm", "install", "--prefix", h.Home+"/.local")
	screen := h.Open(120)
	plugin := func(verb string) {
		h.Must("claude", "plugin", verb, "time-machine@time-machine")
		before := strings.Count(screen.Text(), "Reloaded")
		screen.Submit("/reload-plugins")
		screen.until("the reload", func(text string) bool { return strings.Count(text, "Reloaded") > before })
	}
	disableHooks := func(disable bool) {
		h.Write(".claude/settings.json", encode(object{"disableAllHooks": disable}))
		time.Sleep(3 * time.Second) // the host shows no sign of having read it
	}
	for i, turn := range []struct {
		name   string
		before func()
	}{
		{"first", func() {}},
		{"disabled", func() { plugin("disable") }},
		{"enabled", func() { plugin("enable") }},
		{"unhooked", func() { disableHooks(true) }},
		{"rehooked", func() { disableHooks(false) }},
	} {
		turn.before()
		h.Model.On("make "+turn.name, Bash("touch "+turn.name))
		screen.Submit("make " + turn.name)
		screen.until("the end of "+turn.name, func(text string) bool {
			return strings.Count(text, Done) > i && !strings.Contains(text, "esc to interrupt")
		})
	}
	h.WantSteps("baseline", "Bash ok A:first", "external A:disabled", "Bash ok A:enabled", "external A:unhooked", "Bash ok A:rehooked")
}

// The host gives the hooks back only when it next loads the plugins.
func TestCallsAfterACrashOfTheModAreANamedGap(t *testing.T) {
	t.Parallel()
	h := New(t, nil)
	mod := h.Plugin + "/resident/hooks/register.ts"
	h.Write(mod, strings.Replace(h.Must("cat", mod), "Register = on => {\n",
		"Register = on => {\non('tool.call', { tool: 'Bash' }, (_, e, next) => { while (e.command.includes('crash')); return next(e) })\n", 1))
	status := func() string { return h.Exec("tm", "status").Stdout }
	const gap = `made 2 calls without running Time Machine's hooks, such as "Bash" after step 1`
	h.Model.On("work", Bash("touch a"), Bash("touch crash"), Bash("touch b; exit 1"))
	h.Model.Meanwhile(2, func() { wantText(t, status(), "✓ Protected") })
	h.Model.Meanwhile(4, func() {
		eventually(patience/4, func() bool { return strings.Contains(status(), gap) }) // the host writes its transcript a moment later
		wantText(t, status(), "Not protected", gap)
	})
	h.Work("work")
	h.WantSteps("baseline", "Bash ok A:a", "external A:b A:crash")
	wantText(t, status(), "Not protected", gap)

	h.Model.On("go on", Bash("touch c"))
	h.Work("go on", "--continue")
	wantText(t, status(), "✓ Protected", gap)
}

// Only their batch tells of these, and the mod is spared most batches of Reads.
func TestReadsThatNeverRanAreSteps(t *testing.T) {
	t.Parallel()
	h := New(t, map[string]string{"a": "a\n", "secret": "s\n", "vetoed": "v\n"})
	h.Flags = []string{"--disallowedTools", "Read(./secret)"}
	h.Configure(Hook("PreToolUse", `! grep -q vetoed || { printf '1\tno' >&2; exit 2; }`))
	read := func(name string) Call { return Call{"Read", Input{"file_path": h.Abs(name)}} }
	h.Model.On("read", Bash("true"), Reply{read("a")}, Reply{read("secret")}, Reply{read("a"), {"Read", Input{}}}, Reply{read("vetoed")})
	h.Work("read")
	h.WantSteps("baseline", "Bash ok", "Read ok", "Read denied", "Read ok", "Read error", "Read denied")
}
