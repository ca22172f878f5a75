package claude

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"timemachine/internal/setup/doctor"
)

// machine lays files out under home, project, managed and a plugin called rival.
func machine(t *testing.T, files map[string]string) (checkup, host) {
	t.Setenv("CLAUDE_CODE_SIMPLE", "")
	dir := t.TempDir()
	for name, text := range files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	s := checkup{managed: dir + "/managed"}
	s.Settings.Dir, s.Root = dir+"/home/.claude/time-machine", dir+"/project"
	return s, host{plugins: []listed{{ID: PluginID, Enabled: true}, {ID: "rival@m", Enabled: true, InstallPath: dir + "/rival"}}}
}

func wantFindings(t *testing.T, c doctor.Check, want string) {
	t.Helper()
	var got []string
	for _, f := range c.Findings {
		if got = append(got, string(f.Status)+":"+f.Code); len(f.Hints) == 0 {
			t.Errorf("%q comes with no fix", f.Message)
		}
	}
	if strings.Join(got, " ") != want {
		t.Errorf("want %q, got %+v", want, c.Findings)
	}
}

func TestRivalsForSlash(t *testing.T) {
	const taken, shared, modules = "problem:slash_taken", "warning:slash_shared", `{"modules": ["./m.js"]}`
	for name, c := range map[string]struct {
		files map[string]string
		want  string
	}{
		"a skill by folder":   {map[string]string{"project/.claude/skills/tm/SKILL.md": "Do it."}, taken},
		"a skill by name":     {map[string]string{"home/.claude/skills/x/SKILL.md": "\ufeff---\r\nname: \"tm\"\r\n---\r\n"}, taken},
		"another name":        {map[string]string{"rival/skills/x/SKILL.md": "---\nname: tmux\n---\nname: tm\n"}, ""},
		"a declared skill":    {map[string]string{"rival/.claude-plugin/plugin.json": `{"hooks": {}, "skills": ["./more"]}`, "rival/more/tm/SKILL.md": ""}, taken},
		"a user's command":    {map[string]string{"home/.claude/commands/tm.md": ""}, shared},
		"a plugin's command":  {map[string]string{"rival/commands/tm.md": ""}, shared},
		"a mod":               {map[string]string{"rival/hooks/hooks.json": modules, "rival/hooks/m.js": "$.command.register({\n description: 'x',\n name: 'tm' })"}, taken},
		"a mod of other name": {map[string]string{"rival/hooks/hooks.json": modules, "rival/hooks/m.js": "$.command.register({name: 'tm-x'}); f({name: 'tm'})"}, ""},
	} {
		t.Run(name, func(t *testing.T) {
			s, h := machine(t, c.files)
			wantFindings(t, s.checkSlash(h), c.want)
		})
	}
}

func TestManagedSettings(t *testing.T) {
	for text, want := range map[string]string{
		`{"disableAllHooks": true}`:       "problem:hooks_off",
		`{"allowManagedHooksOnly": true}`: "problem:hooks_off",
		`{"allowManagedModsOnly": true}`:  "warning:mods_off",
		`{"allowManagedHooksOnly": true, "enabledPlugins": {"time-machine@time-machine": true}}`: "",
	} {
		for _, file := range []string{"managed/managed-settings.json", "managed/managed-settings.d/10-hooks.json"} {
			s, h := machine(t, map[string]string{file: text, "project/.claude/settings.local.json": `{"disableAllHooks": false}`})
			wantFindings(t, s.checkHooks(h), want)
		}
	}
}
