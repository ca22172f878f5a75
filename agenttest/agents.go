//go:build host

package agenttest

import (
	"path/filepath"
	"runtime"
	"strings"
)

// Agent is how to fetch, start and script one real agent.
type Agent struct {
	// Name is the word for tm install --agent, and the agent's command.
	Name string
	// Config is the user's own configuration before Time Machine comes, by path below the home folder.
	Config map[string]string
	// Headless are the arguments that answer a prompt, which follows them, with every tool allowed.
	Headless []string

	program string // below node_modules
	// resume turns Headless into the arguments that continue the latest session.
	resume func(headless []string) []string
	// connect points the agent at the model.
	connect func(u *User, url string)
	// The agent's own tools. The paths that they are given are absolute.
	shell func(command string) Call
	write func(path, text string) Call
	edit  func(path, from, to string) Call
}

type object = map[string]any

const apiKey = "key-for-the-mock"

var platform = "linux-" + strings.Replace(runtime.GOARCH, "amd64", "x64", 1)

// All lists the agents.
var All = []*Agent{Codex, Gemini, OpenCode, Copilot}

// Codex is OpenAI's Codex CLI.
var Codex = &Agent{
	Name: "codex", program: ".bin/codex",
	Config: map[string]string{
		".codex/hooks.json": `{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "true my hook"}]}]}}` + "\n",
	},
	Headless: []string{"exec", "--skip-git-repo-check", "--sandbox", "danger-full-access", "--dangerously-bypass-hook-trust"},
	resume:   func(args []string) []string { return append(args, "resume", "--last") },
	connect: func(u *User, url string) {
		u.Env = append(u.Env, "MOCK_API_KEY="+apiKey)
		u.configure(".codex/config.toml", "# Mine.\nmodel = \"gpt-6.3-astra\"\nmodel_provider = \"mock\"\n\n"+
			// With no network, these two make each run wait for seconds.
			"[analytics]\nenabled = false\n\n[features]\nplugins = false\n\n"+
			"[model_providers.mock]\nname = \"mock\"\nbase_url = \""+url+"/v1\"\nenv_key = \"MOCK_API_KEY\"\n")
	},
	shell: func(command string) Call { return Call{"exec_command", object{"cmd": command}} },
	write: func(path, text string) Call { return Patch("*** Add File: " + path + "\n" + marked("+", text)) },
	edit: func(path, from, to string) Call {
		return Patch("*** Update File: " + path + "\n@@\n" + marked("-", from) + marked("+", to))
	},
}

// Patch is a call of Codex's apply_patch.
func Patch(body string) Call {
	return Call{"apply_patch", "*** Begin Patch\n" + body + "*** End Patch\n"}
}

func marked(sign, text string) string {
	return sign + strings.ReplaceAll(strings.TrimSuffix(text, "\n"), "\n", "\n"+sign) + "\n"
}

// Gemini is Google's Gemini CLI.
var Gemini = &Agent{
	Name: "gemini", program: ".bin/gemini",
	Config: map[string]string{".gemini/settings.json": `{
  // Mine.
  "security": {"auth": {"selectedType": "gemini-api-key"}},
  "privacy": {"usageStatisticsEnabled": false}
}
`},
	Headless: []string{"--skip-trust", "--yolo", "-p"},
	resume:   func(args []string) []string { return append([]string{"--resume", "latest"}, args...) },
	connect: func(u *User, url string) {
		u.Env = append(u.Env, "GEMINI_API_KEY="+apiKey, "GOOGLE_GEMINI_BASE_URL="+url, "GEMINI_MODEL=gemini-2.5-pro")
	},
	shell: func(command string) Call { return Call{"run_shell_command", object{"command": command}} },
	write: func(path, text string) Call { return Call{"write_file", object{"file_path": path, "content": text}} },
	edit: func(path, from, to string) Call {
		return Call{"replace", object{"file_path": path, "instruction": "edit", "old_string": from, "new_string": to}}
	},
}

// OpenCode is the OpenCode terminal agent.
var OpenCode = &Agent{
	Name: "opencode", program: "opencode-" + platform + "/bin/opencode",
	Config: map[string]string{".config/opencode/opencode.json": `{
  "$schema": "https://opencode.ai/config.json",
  // Mine.
  "autoupdate": false
}
`},
	Headless: []string{"run", "--auto"},
	resume:   func(args []string) []string { return append(args, "--continue") },
	connect: func(u *User, url string) {
		provider := object{"npm": "@ai-sdk/openai-compatible", "options": object{"baseURL": url + "/v1", "apiKey": apiKey}, "models": object{"mock": object{}}}
		u.Env = append(u.Env, "OPENCODE_DISABLE_MODELS_FETCH=1", "OPENCODE_DISABLE_AUTOUPDATE=1", "OPENCODE_DISABLE_LSP_DOWNLOAD=1", "npm_config_offline=true",
			"OPENCODE_CONFIG_CONTENT="+encode(object{"model": "mock/mock", "enabled_providers": []string{"mock"}, "provider": object{"mock": provider}}))
	},
	shell: bash,
	write: func(path, text string) Call { return Call{"write", object{"filePath": path, "content": text}} },
	edit: func(path, from, to string) Call {
		return Call{"edit", object{"filePath": path, "oldString": from, "newString": to}}
	},
}

// Copilot is GitHub's Copilot CLI.
var Copilot = &Agent{
	Name: "copilot", program: "@github/copilot-" + platform + "/copilot",
	Config:   map[string]string{".copilot/mcp-config.json": `{"mcpServers": {}}` + "\n"},
	Headless: []string{"--allow-all-tools", "-p"},
	resume:   func(args []string) []string { return append([]string{"--continue"}, args...) },
	connect: func(u *User, url string) {
		u.Env = append(u.Env, "COPILOT_OFFLINE=true", "COPILOT_PROVIDER_BASE_URL="+url+"/v1", "COPILOT_PROVIDER_API_KEY="+apiKey, "COPILOT_MODEL=mock")
		// It unpacks 230 MB at its first start, which every test may share.
		u.own = []string{"XDG_CACHE_HOME=" + filepath.Join(u.Agent.folder(), "unpacked")}
	},
	shell: bash,
	write: func(path, text string) Call { return Call{"create", object{"path": path, "file_text": text}} },
	edit: func(path, from, to string) Call {
		return Call{"edit", object{"path": path, "old_str": from, "new_str": to}}
	},
}

func bash(command string) Call { return Call{"bash", object{"command": command, "description": "run"}} }
