// Package install puts the programs, the plugin and the manual under a prefix,
// registers the plugin with Claude Code, and takes it all away again.
package install

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"strings"

	"timemachine/internal/base/shell"
	"timemachine/plugin"
)

// Name is that of both the plugin and the marketplace that offers it.
const Name = "time-machine"

const marketplaceFolder = "share/" + Name

// The files of the plugin that depend on where the programs are.
const (
	hooksFile    = "hooks/hooks.json"
	serversFile  = ".mcp.json"
	launcherFile = "libexec/launch"
)

const launcherCommand = "${CLAUDE_PLUGIN_ROOT}/" + launcherFile

// elsewhere ends the hints that suggest another prefix.
const elsewhere = `choose another folder with "tm install --prefix DIR" or "make install PREFIX=DIR"`

const (
	manifestFile = ".claude-plugin/marketplace.json"
	// signature tells the marketplace that install wrote from the repository's.
	signature = "Written by tm install"
)

const marketplaceManifest = `{
  "name": "` + Name + `",
  "description": "` + signature + `; changes here are overwritten.",
  "owner": {"name": "Time Machine"},
  "plugins": [{"name": "` + Name + `", "source": "./plugin"}]
}
`

// Marketplace is a folder from which Claude Code runs the plugin in place.
type Marketplace struct {
	Dir string
	Bin string // the folder of the programs that the plugin starts, with links resolved

	binName string // what Bin is called in the prefix
}

// Prefix is the folder that holds the programs' folder and share.
func (m Marketplace) Prefix() string { return filepath.Dir(filepath.Dir(m.Dir)) }

// Write creates the marketplace or brings it up to date. A running Claude Code
// may be reading it, so each file is replaced in one step.
func (m Marketplace) Write() error {
	for _, program := range []string{"tm", "tm-record"} {
		if err := need(m.Bin, program); err != nil {
			return err
		}
	}
	if err := m.checkFolder(); err != nil {
		return err
	}
	r := m.receipt()
	return m.renew(r, &r.Plugin, pluginNames(), m.writePlugin)
}

func (m Marketplace) writePlugin() error {
	for _, file := range pluginFiles() {
		data, err := m.content(file)
		if err != nil {
			return err
		}
		mode := fs.FileMode(0o644)
		if path.Dir(file) == "libexec" {
			mode = 0o755
		}
		if err := replace(filepath.Join(m.Dir, "plugin", file), data, mode); err != nil {
			return err
		}
	}
	return replace(filepath.Join(m.Dir, manifestFile), []byte(marketplaceManifest), 0o644)
}

func (m Marketplace) usualBin() bool { return m.binName == "bin" }

// pluginFiles lists the built-in plugin.
func pluginFiles() (files []string) {
	_ = fs.WalkDir(plugin.Files, ".", func(file string, entry fs.DirEntry, _ error) error { // memory does not fail
		if !entry.IsDir() {
			files = append(files, file)
		}
		return nil
	})
	return files
}

// pluginNames lists the marketplace's files by their paths from the prefix.
func pluginNames() (names []string) {
	for _, file := range pluginFiles() {
		names = append(names, filepath.Join(marketplaceFolder, "plugin", file))
	}
	return append(names, filepath.Join(marketplaceFolder, manifestFile))
}

func (m Marketplace) content(file string) ([]byte, error) {
	data, err := plugin.Files.ReadFile(file)
	switch {
	case err != nil:
		return nil, err
	case file == hooksFile, file == serversFile:
		return m.direct(file, data)
	case file == launcherFile:
		return []byte(strings.Replace(string(data), "\ninstalled=\n", m.launcherSetting(), 1)), nil
	}
	return data, nil
}

func (m Marketplace) launcherSetting() string {
	return "\ninstalled=" + shell.QuoteForSh(m.Bin) + "\n"
}

// direct makes each hook or server start its program by absolute path, which saves a
// shell on both sides of every tool call and does not depend on PATH.
func (m Marketplace) direct(file string, data []byte) ([]byte, error) {
	var config map[string]any
	if err := json.Unmarshal(data, &config); err != nil {
		return nil, fmt.Errorf("the built-in %s: %w", file, err)
	}
	m.bypassLauncher(config)
	if hooks, ok := config["hooks"].(map[string]any); ok {
		// Of a deleted program the host says only that a hook failed, so the launcher explains.
		check := map[string]any{"type": "command", "command": launcherCommand, "args": []any{"--check"}}
		atStart, _ := hooks["SessionStart"].([]any)
		hooks["SessionStart"] = append(atStart, map[string]any{"hooks": []any{check}})
	}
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
