package codex

import (
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"strings"

	"timemachine/internal/session/timeline"
	"timemachine/internal/setup/hookup"
)

// handler is one hook in hooks.json. Its fields are in the order in which Codex hashes them.
type handler struct {
	Async   bool   `json:"async"`
	Command string `json:"command"`
	Timeout int    `json:"timeout"`
	Type    string `json:"type"`
}

// hash is what Codex notes when the user trusts the hook.
func (h handler) hash(key string) string {
	identity := timeline.EncodeInput(map[string]any{"event_name": key, "hooks": []handler{h}})
	return fmt.Sprintf("sha256:%x", sha256.Sum256(identity))
}

type review struct {
	Enabled *bool  `json:"enabled"`
	Hash    string `json:"trusted_hash"`
}

// notices reads whether Codex will run our hooks. Trust is the user's to give, so nothing here writes it.
func notices(p hookup.Place) (found []hookup.Notice) {
	var config struct {
		Features struct{ Hooks *bool }
		Hooks    struct{ State map[string]review }
	}
	var written struct {
		Hooks map[string][]struct{ Hooks []handler }
	}
	if hookup.Read(p.Path(configFile), &config) != nil || hookup.Read(p.Path(hooksFile), &written) != nil {
		return nil // the check of our entries names a file that cannot be read
	}
	files := []string{p.Path(configFile), p.Path(hooksFile)}
	if off(config.Features.Hooks) {
		found = append(found, hookup.Notice{Code: "hooks_off", Stops: true, Files: files,
			Message: "Codex's hooks are switched off, so nothing is recorded",
			Hint:    "remove hooks = false from [features] in " + p.Path(configFile)})
	}
	folder, _ := filepath.EvalSymlinks(p.Folder) // Codex resolves CODEX_HOME, but not the usual folder
	var untrusted, disabled []string
	for _, hook := range hooks {
		for i, group := range written.Hooks[hook.event] {
			for j, h := range group.Hooks {
				if h.Command != p.HookLine() {
					continue
				}
				position := fmt.Sprintf(":%s:%d:%d", hook.key, i, j)
				state, ok := config.Hooks.State[p.Path(hooksFile)+position]
				if !ok {
					state = config.Hooks.State[filepath.Join(folder, hooksFile)+position]
				}
				if state.Hash != h.hash(hook.key) {
					untrusted = append(untrusted, hook.event)
				} else if off(state.Enabled) {
					disabled = append(disabled, hook.event)
				}
			}
		}
	}
	if len(untrusted) > 0 {
		found = append(found, hookup.Notice{Code: "hooks_untrusted", Stops: true, Files: files,
			Message: "Codex will not run " + ours(untrusted) + " until you have reviewed them, and codex exec skips them without a word",
			Hint:    `start codex, and at "Hooks need review" trust those that run tm-hook`})
	}
	if len(disabled) > 0 {
		found = append(found, hookup.Notice{Code: "hooks_disabled", Stops: true, Files: files,
			Message: "Codex has " + ours(disabled) + " switched off", Hint: "type /hooks in Codex, and switch them on"})
	}
	return found
}

func off(setting *bool) bool { return setting != nil && !*setting }

func ours(events []string) string {
	if len(events) >= len(hooks) {
		return "Time Machine's hooks"
	}
	return "Time Machine's hooks for " + strings.Join(events, ", ")
}
