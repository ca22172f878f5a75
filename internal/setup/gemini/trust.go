package gemini

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"

	"timemachine/internal/engine/store"
	"timemachine/internal/setup/hookup"
)

// switches is what a settings file says of hooks.
type switches struct {
	Hooks struct {
		Enabled  *bool
		Disabled []string
	} `json:"hooksConfig"`
	Security struct{ FolderTrust struct{ Enabled *bool } }
}

func off(setting *bool) bool { return setting != nil && !*setting }

// notices reads whether Gemini CLI will run our hooks. A project's settings outrank the user's, and their lists add up.
func notices(p hookup.Place) []hookup.Notice {
	files := []string{p.Path(settings)}
	if p.Project != "" {
		files = append(files, filepath.Join(p.Project, ".gemini", settings))
	}
	stop := func(code, file, message, hint string) []hookup.Notice {
		return []hookup.Notice{{Code: code, Stops: true, Files: []string{file}, Message: "Gemini CLI " + message, Hint: hint + " " + file}}
	}
	var allOff []hookup.Notice
	for i, file := range files {
		var config switches
		_ = hookup.Read(file, &config) // a file that cannot be read has a message of its own
		if rules := cmp.Or(os.Getenv("GEMINI_CLI_TRUSTED_FOLDERS_PATH"), p.Path("trustedFolders.json")); i == 0 &&
			p.Project != "" && !off(config.Security.FolderTrust.Enabled) && distrusted(rules, p.Project) {
			return stop("folder_untrusted", rules, "runs no hook here, because you do not trust this folder", "type /permissions trust in Gemini CLI, or change its rule in")
		}
		if slices.Contains(config.Hooks.Disabled, hookName) {
			return stop("hooks_off", file, "has Time Machine's hook switched off", "take it out of hooksConfig.disabled in")
		}
		if off(config.Hooks.Enabled) {
			allOff = stop("hooks_off", file, "has all hooks switched off", "set hooksConfig.enabled to true in")
		} else if config.Hooks.Enabled != nil {
			allOff = nil
		}
	}
	return allOff
}

// distrusted goes by the longest rule that covers the project. Where none does, Gemini CLI asks before it works.
func distrusted(file, project string) bool {
	var rules map[string]string
	_ = hookup.Read(file, &rules) // Gemini CLI does not start with a file that it cannot read
	longest := ""
	for rule, level := range rules {
		folder := rule
		if level == "TRUST_PARENT" {
			folder = filepath.Dir(rule)
		}
		if rel, err := filepath.Rel(store.Resolve(folder), project); err == nil && filepath.IsLocal(rel) && len(rule) > len(longest) {
			longest = rule
		}
	}
	return rules[longest] == "DO_NOT_TRUST" && os.Getenv("GEMINI_CLI_TRUST_WORKSPACE") != "true"
}
