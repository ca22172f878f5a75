// Package claude registers the plugin with Claude Code, and checks that it runs there.
package claude

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"timemachine/internal/base/textfile"
	"timemachine/internal/setup/install"
	"timemachine/plugin"
)

// Name is that of both the plugin and the marketplace that offers it.
const Name = "time-machine"

// residentName is the plugin that stands in for the other's hooks on tool calls, if it loads first.
const residentName = Name + "-resident"

// The files of the plugin that say which programs to start.
const (
	hooksFile   = "hooks/hooks.json"
	serversFile = ".mcp.json"
)

const launcherCommand = "${CLAUDE_PLUGIN_ROOT}/" + install.LauncherFile

const marketplaceManifest = `{
  "name": "` + Name + `",
  "description": "` + install.Signature + `; changes here are overwritten.",
  "owner": {"name": "Time Machine"},
  "plugins": [
    {"name": "` + Name + `", "source": "./plugin", "dependencies": ["` + residentName + `"]},
    {"name": "` + residentName + `", "source": "./plugin/resident"}
  ]
}
`

// Marketplace is an installation's folder, from which Claude Code runs the plugin in place.
type Marketplace struct{ install.Installation }

// Write creates the marketplace or brings it up to date.
func (m Marketplace) Write() error { return m.WritePlugin([]byte(marketplaceManifest), m.content) }

// RemoveGenerated deletes what Claude Code generates in the folder of a plugin that it runs in place.
func (m Marketplace) RemoveGenerated() error {
	if !m.Installed() {
		return nil
	}
	var err error
	for _, dir := range []string{filepath.Join(m.Dir, "plugin"), filepath.Join(m.Dir, "plugin", "resident")} {
		err = errors.Join(err, os.RemoveAll(filepath.Join(dir, ".claude-plugin/types")), os.RemoveAll(filepath.Join(dir, "tsconfig.json")))
	}
	return err
}

// stale lists the files of the plugin in dir that are neither as Write would
// make them nor as the repository has them.
func (m Marketplace) stale(dir string) (stale []string) {
	for _, file := range install.PluginFiles() {
		// Both are built in. A file that cannot be read equals neither.
		source, _ := plugin.Files.ReadFile(file)
		written, _ := m.content(file)
		if got, _ := textfile.Read(filepath.Join(dir, file), maxFile, 0); got != string(source) && got != string(written) {
			stale = append(stale, file)
		}
	}
	return stale
}

func (m Marketplace) content(file string) ([]byte, error) {
	data, err := m.PluginFile(file)
	if err == nil && file == serversFile {
		return m.direct(file, data)
	}
	return data, err
}

// direct makes the server start by absolute path. The hooks keep the launcher, which
// stands between a recorder that dies and the agent's call.
func (m Marketplace) direct(file string, data []byte) ([]byte, error) {
	var config map[string]any
	if err := json.Unmarshal(data, &config); err != nil {
		return nil, fmt.Errorf("the built-in %s: %w", file, err)
	}
	m.bypassLauncher(config)
	data, err := json.MarshalIndent(config, "", "  ")
	return append(data, '\n'), err
}

// bypassLauncher walks decoded JSON, so that fields unknown here are kept.
func (m Marketplace) bypassLauncher(node any) {
	switch node := node.(type) {
	case []any:
		for _, child := range node {
			m.bypassLauncher(child)
		}
	case map[string]any:
		if args, _ := node["args"].([]any); len(args) > 0 && node["command"] == launcherCommand {
			// Even when empty, args is what keeps the command away from a shell.
			node["command"], node["args"] = filepath.Join(m.Bin, fmt.Sprint(args[0])), args[1:]
			return
		}
		for _, child := range node {
			m.bypassLauncher(child)
		}
	}
}
