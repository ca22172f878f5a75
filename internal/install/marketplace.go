// Package install lays the plugin out on disk and registers it with Claude Code.
package install

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"strings"

	"timemachine/plugin"
)

// name is that of both the plugin and the marketplace that offers it.
const name = "time-machine"

// The files of the plugin that depend on where the programs are.
const (
	hooksFile    = "hooks/hooks.json"
	serversFile  = ".mcp.json"
	launcherFile = "libexec/launch"
)

const marketplaceManifest = `{
  "name": "` + name + `",
  "description": "Written by tm install; changes here are overwritten.",
  "owner": {"name": "Time Machine"},
  "plugins": [{"name": "` + name + `", "source": "./plugin"}]
}
`

// Marketplace is a folder from which Claude Code runs the plugin in place.
type Marketplace struct {
	Dir string
	Bin string // the folder of the programs that the plugin starts
}

// Beside returns the marketplace that goes with the programs in bin, an
// absolute path: PREFIX/share/time-machine for PREFIX/bin.
func Beside(bin string) Marketplace {
	return Marketplace{Dir: filepath.Join(filepath.Dir(bin), "share", name), Bin: bin}
}

// Write creates the marketplace or brings it up to date. A running Claude Code
// may be reading it, so each file is replaced in one step.
func (m Marketplace) Write() error {
	for _, program := range []string{"tm", "tm-record"} {
		if _, err := exec.LookPath(filepath.Join(m.Bin, program)); err != nil {
			return fmt.Errorf("the plugin needs %s in %s: %w", program, m.Bin, errors.Unwrap(err))
		}
	}
	err := fs.WalkDir(plugin.Files, ".", func(file string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := m.content(file)
		if err != nil {
			return err
		}
		mode := fs.FileMode(0o644)
		if path.Dir(file) == "libexec" {
			mode = 0o755
		}
		return replace(filepath.Join(m.Dir, "plugin", file), data, mode)
	})
	if err != nil {
		return err
	}
	return replace(filepath.Join(m.Dir, ".claude-plugin", "marketplace.json"), []byte(marketplaceManifest), 0o644)
}

func (m Marketplace) content(file string) ([]byte, error) {
	data, err := plugin.Files.ReadFile(file)
	switch {
	case err != nil:
		return nil, err
	case file == hooksFile, file == serversFile:
		return m.direct(file, data)
	case file == launcherFile:
		// Quoted for any sh, which shellline's bash escapes are not.
		setting := "\ninstalled='" + strings.ReplaceAll(m.Bin, "'", `'\''`) + "'\n"
		return []byte(strings.Replace(string(data), "\ninstalled=\n", setting, 1)), nil
	}
	return data, nil
}

// direct makes each hook or server start its program by absolute path, which saves a
// shell on both sides of every tool call and does not depend on PATH.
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
		if args, _ := node["args"].([]any); len(args) > 0 && node["command"] == "${CLAUDE_PLUGIN_ROOT}/"+launcherFile {
			// Even when empty, args is what keeps the command away from a shell.
			node["command"], node["args"] = filepath.Join(m.Bin, fmt.Sprint(args[0])), args[1:]
			return
		}
		for _, child := range node {
			m.bypassLauncher(child)
		}
	}
}

func replace(file string, data []byte, mode fs.FileMode) error {
	if err := os.MkdirAll(filepath.Dir(file), 0o755); err != nil {
		return err
	}
	temp, err := os.CreateTemp(filepath.Dir(file), ".new-*")
	if err != nil {
		return err
	}
	defer os.Remove(temp.Name())
	_, err = temp.Write(data)
	if err := errors.Join(err, temp.Chmod(mode), temp.Close()); err != nil {
		return err
	}
	return os.Rename(temp.Name(), file)
}
