package claude

import (
	"encoding/json"
	"path/filepath"
	"regexp"
	"slices"

	"timemachine/internal/base/disk"
	"timemachine/internal/base/shell"
	"timemachine/internal/setup/doctor"
)

const useLongName = "type /" + Name + ":tm instead"

// checkSlash looks for others that claim /tm. A skill or a mod can take it from
// us. A command file cannot, but is hidden by ours or offered beside it.
func (s checkup) checkSlash(h host) doctor.Check {
	c := doctor.Check{Name: "slash"}
	for _, folder := range s.claudeFolders() {
		for _, skill := range rivalSkills(filepath.Join(folder, "skills")) {
			c.Add(doctor.Problem, "slash_taken", "the skill "+skill+" also claims /tm", "rename that skill", "or "+useLongName)
		}
		if file := filepath.Join(folder, "commands", "tm.md"); disk.Exists(file) {
			c.Add(doctor.Warning, "slash_shared", "the command "+file+" is also called /tm, so one hides the other",
				"run: "+shell.Join([]string{"mv", "-i", file, filepath.Join(folder, "commands", "my-tm.md")}))
		}
	}
	for _, p := range h.enabled(false) {
		dir := p.folder()
		var manifest struct{ Skills, Commands, Hooks paths }
		_ = readJSON(filepath.Join(dir, ".claude-plugin", "plugin.json"), &manifest) // a plugin needs none
		disable := "run: " + p.command("disable")
		switch {
		case slices.ContainsFunc(manifest.Skills.in(dir, "skills"), func(folder string) bool { return len(rivalSkills(folder)) > 0 }),
			slices.ContainsFunc(manifest.Hooks.in(dir, "hooks/hooks.json"), modRegistersTM):
			c.Add(doctor.Problem, "slash_taken", "the plugin "+p.ID+" also registers /tm", disable, "or "+useLongName)
		case slices.ContainsFunc(manifest.Commands.in(dir, "commands"), holdsCommandTM):
			c.Add(doctor.Warning, "slash_shared", "the plugin "+p.ID+" has a command called tm too", disable, "or "+useLongName)
		}
	}
	if h.unlisted != "" {
		c.Add(doctor.Unchecked, "unlisted", "cannot tell whether another plugin registers /tm: "+h.unlisted)
	}
	if len(c.Findings) == 0 {
		c.Summary = "nothing else claims /tm"
	}
	return c
}

// paths is a field of a manifest that holds one path or several.
type paths []string

// UnmarshalJSON takes any other value, such as an inline definition, for no paths.
func (p *paths) UnmarshalJSON(data []byte) error {
	var one string
	var several []string
	if json.Unmarshal(data, &one) == nil {
		*p = paths{one}
	} else if json.Unmarshal(data, &several) == nil {
		*p = several
	}
	return nil
}

// in gives the paths, and the usual one, from the plugin's folder.
func (p paths) in(dir, usual string) []string {
	all := []string{filepath.Join(dir, usual)}
	for _, path := range p {
		all = append(all, filepath.Join(dir, path))
	}
	return all
}

// rivalSkills finds the skills in folder, or folder itself, that are called tm by their folder or their front matter.
func rivalSkills(folder string) (files []string) {
	frontMatter := regexp.MustCompile(`(?s)\A\s*---.*?\n---`)
	named := regexp.MustCompile(`(?m)^name:[ \t]*["']?tm["']?[ \t]*(#.*)?\r?$`)
	for _, skill := range append(disk.List(folder), folder) {
		file := filepath.Join(skill, "SKILL.md")
		if text, err := readText(file); err == nil && (filepath.Base(skill) == "tm" || named.MatchString(frontMatter.FindString(text))) {
			files = append(files, file)
		}
	}
	return files
}

func holdsCommandTM(path string) bool {
	return filepath.Base(path) == "tm.md" && disk.Exists(path) || disk.Exists(filepath.Join(path, "tm.md"))
}

// modRegistersTM reads the modules that a hooks file names. It runs none, so it misses a name that is computed.
func modRegistersTM(hooksFile string) bool {
	var config struct{ Modules []string }
	if readJSON(hooksFile, &config) != nil {
		return false
	}
	registers := regexp.MustCompile("command\\s*\\.register\\(\\s*\\{[^}]*\\bname[\"']?\\s*:\\s*[\"'`]tm[\"'`]")
	return slices.ContainsFunc(config.Modules, func(module string) bool {
		text, err := readText(filepath.Join(filepath.Dir(hooksFile), module))
		return err == nil && registers.MatchString(text)
	})
}
