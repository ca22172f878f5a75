package install

import (
	"io/fs"
	"path"
	"path/filepath"
	"strings"

	"timemachine/internal/base/shell"
	"timemachine/plugin"
)

const (
	// LauncherFile is the plugin's script that finds the programs.
	LauncherFile = "libexec/launch"
	// Signature tells the manifest and the receipt that install wrote from the repository's files.
	Signature    = "Written by tm install"
	manifestFile = ".claude-plugin/marketplace.json"
)

// WritePlugin writes the plugin, with the given content for each of PluginFiles, and the manifest
// that offers it. A running agent may be reading them, so each file is replaced in one step.
func (in Installation) WritePlugin(manifest []byte, content func(file string) ([]byte, error)) error {
	for _, program := range []string{"tm", "tm-record"} {
		if err := need(in.Bin, program); err != nil {
			return err
		}
	}
	if err := in.checkFolder(); err != nil {
		return err
	}
	r := in.receipt()
	return in.renew(r, &r.Plugin, pluginNames(), func() error {
		for _, file := range PluginFiles() {
			data, err := content(file)
			if err != nil {
				return err
			}
			mode := fs.FileMode(0o644)
			if path.Dir(file) == "libexec" {
				mode = 0o755
			}
			if err := replace(filepath.Join(in.Dir, "plugin", file), data, mode); err != nil {
				return err
			}
		}
		return replace(filepath.Join(in.Dir, manifestFile), manifest, 0o644)
	})
}

// PluginFiles lists the built-in plugin.
func PluginFiles() (files []string) {
	_ = fs.WalkDir(plugin.Files, ".", func(file string, entry fs.DirEntry, _ error) error { // memory does not fail
		if !entry.IsDir() {
			files = append(files, file)
		}
		return nil
	})
	return files
}

// pluginNames lists the plugin's files and its manifest by their paths from the prefix.
func pluginNames() (names []string) {
	for _, file := range PluginFiles() {
		names = append(names, filepath.Join(shareFolder, "plugin", file))
	}
	return append(names, filepath.Join(shareFolder, manifestFile))
}

// PluginFile returns a file of the built-in plugin, with the launcher told where the programs are.
func (in Installation) PluginFile(file string) ([]byte, error) {
	data, err := plugin.Files.ReadFile(file)
	if file == LauncherFile {
		data = []byte(strings.Replace(string(data), "\ninstalled=\n", in.launcherSetting(), 1))
	}
	return data, err
}

func (in Installation) launcherSetting() string {
	return "\ninstalled=" + shell.QuoteForSh(in.Bin) + "\n"
}
