package hookup

import (
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"timemachine/internal/base/fail"
)

// sample has one of each thing that a plan can hold.
var sample = &Agent{Name: "sample", Title: "Sample", Plan: func(p Place) Plan {
	server := map[string]any{"command": p.Program("tm-mcp"), "args": []string{"mcp"}}
	return Plan{
		Files: []File{{"commands/tm.md", "run " + p.Program("tm")}},
		Entries: append(Hooks("hooks.json", p.Group(60), "Pre", "Post"),
			Entry{File: "hooks.json", Keys: []string{"version"}, Value: 1, Kind: Default},
			Entry{File: "hooks.json", Keys: []string{"mcp", Server}, Value: server},
			Entry{File: "config.toml", Keys: []string{"mcp", Server}, Value: server}),
	}
}}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func place(t *testing.T, files map[string]string) (p Place, home string) {
	home = t.TempDir()
	p = Place{Agent: sample, Folder: filepath.Join(home, ".config", "sample"), Bin: `/opt/it's "a" $dir/bin`}
	for name, text := range files {
		must(t, os.MkdirAll(filepath.Dir(p.Path(name)), 0o755))
		must(t, os.WriteFile(p.Path(name), []byte(text), 0o640))
	}
	return p, home
}

// tree gives the mode and the text of all that is under dir.
func tree(t *testing.T, dir string) map[string]string {
	all := map[string]string{}
	must(t, filepath.Walk(dir, func(path string, info fs.FileInfo, err error) error {
		text, _ := os.ReadFile(path)
		all[path] = info.Mode().String() + string(text)
		return err
	}))
	return all
}

func do(t *testing.T, verb func() (Outcome, error)) Outcome {
	t.Helper()
	outcome, err := verb()
	must(t, err)
	return outcome
}

func edit(t *testing.T, path string, change func(string) string) {
	text, err := os.ReadFile(path)
	must(t, err)
	must(t, os.WriteFile(path, []byte(change(string(text))), 0o600))
}

func TestUninstallLeavesTheHomeAsItWas(t *testing.T) {
	for name, files := range map[string]map[string]string{
		"no folder": nil,
		"empty":     {"hooks.json": "", "config.toml": ""},
		"our names": {"hooks.json": `{"version":2,"mcp":{"chronos":{"command":"mine"}}}`, "config.toml": "[mcp.chronos]\ncommand='mine'", "commands/tm.md": "mine"},
		"a link":    {"../dotfiles/hooks": `{"hooks":{"Pre":[]}}`, "config.toml": "a = 1 # no line end"},
	} {
		t.Run(name, func(t *testing.T) {
			p, home := place(t, files)
			if name == "a link" {
				must(t, os.Symlink("../dotfiles/hooks", p.Path("hooks.json")))
			}
			before := tree(t, home)
			if notices := do(t, p.Connect).Notices; (len(notices) == 3) != (name == "our names") {
				t.Errorf("notices: %v", notices)
			}
			p.Bin = "/moved/bin"
			do(t, p.Connect)
			if again := do(t, p.Connect); len(again.Changed) > 0 {
				t.Errorf("a second install changed %v", again.Changed)
			}
			if text := tree(t, home)[p.Path("hooks.json")]; strings.Count(text, "/moved/bin/tm-hook") != 2 || strings.Contains(text, "/opt/") {
				t.Errorf("after the programs moved: %s", text)
			}
			do(t, p.Disconnect)
			if after := tree(t, home); !maps.Equal(before, after) {
				t.Errorf("was %q\nnow %q", before, after)
			}
		})
	}
}

func TestUninstallKeepsWhatWasAddedSince(t *testing.T) {
	p, home := place(t, nil)
	do(t, p.Connect)
	edit(t, p.Path("hooks.json"), func(s string) string {
		return strings.ReplaceAll(strings.Replace(s, `"hooks": [`, `"hooks": [{"command": "mine"}, // why`, 1), "60", "90")
	})
	edit(t, p.Path("config.toml"), func(s string) string { return s + "[mcp.chronos.env]\nA = 'b'\n\n# trust\n[state]\nx = 1\n" })
	edit(t, p.Path("commands/tm.md"), func(string) string { return "mine" })
	if again := do(t, p.Connect); len(again.Changed) > 0 {
		t.Errorf("an upgrade changed %v", again.Changed)
	}
	do(t, p.Disconnect)
	left := tree(t, home)
	for name, want := range map[string]string{
		"hooks.json":     `{"hooks":{"Pre":[{"hooks":[{"command":"mine"}//why]}]},"version":1}`,
		"config.toml":    "#trust[state]x=1",
		"commands/tm.md": "mine",
	} {
		if got := strings.Join(strings.Fields(left[p.Path(name)]), ""); got != "-rw-------"+want {
			t.Errorf("%s: %s", name, left[p.Path(name)])
		}
		if name != "commands/tm.md" {
			must(t, Read(p.Path(name), new(any)))
		}
	}
}

func TestAConfigThatCannotBeEditedIsRefused(t *testing.T) {
	for _, c := range [][3]string{
		{"hooks.json", "{\n\"a\": 1\n\"b\": 2}", "line 3, column 1"},
		{"hooks.json", "[]", "one object"},
		{"hooks.json", "{\n\"hooks\": {\"Post\": {}}}", "line 2: hooks.Post should be a list"},
		{"hooks.json", "\xff\xfe{\x00}\x00", "UTF-8"},
		{"config.toml", "a = 1\nb = \n", "line 2"},
		{"config.toml", "mcp = {a = 1}\n", "[mcp.chronos] cannot be added"},
	} {
		p, home := place(t, map[string]string{c[0]: c[1]})
		before := tree(t, home)
		_, err := p.Connect()
		if fail.Code(err) != fail.CodeRefused || !strings.Contains(err.Error(), p.Path(c[0])) || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("%q: %v", c[1], err)
		}
		if !maps.Equal(before, tree(t, home)) {
			t.Errorf("%q: something was written", c[1])
		}
	}
}

func TestHookLine(t *testing.T) {
	// Codex's trust in a hook is lost when its line changes.
	const released = `'/b/tm-hook' --agent a 2>/dev/null || cat >/dev/null || true`
	if got := (Place{Agent: &Agent{Name: "a"}, Bin: "/b"}).HookLine(); got != released {
		t.Errorf("the line is now %s", got)
	}
	for program, want := range map[string]string{`echo "$@"`: "--agent sample\n", "echo no >&2; exit 2": "", "kill -9 $$": "", "": ""} {
		p := Place{Agent: sample, Bin: filepath.Join(t.TempDir(), `it's "a" $dir`)}
		if must(t, os.Mkdir(p.Bin, 0o755)); program != "" {
			must(t, os.WriteFile(p.Program("tm-hook"), []byte("#!/bin/sh\n"+program), 0o755))
		}
		if got, err := exec.Command("sh", "-c", p.HookLine()).Output(); err != nil || string(got) != want {
			t.Errorf("%q: %q, %v", program, got, err)
		}
	}
}
