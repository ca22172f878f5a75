package settings

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"timemachine/internal/base/disk"
	"timemachine/internal/base/textfile"
)

const optionPrefix = "CLAUDE_PLUGIN_OPTION_"

// The files of plugin options that are written beside config.jsonc.
const (
	// MirrorFile is the copy that programs started from a shell read.
	MirrorFile = "plugin-options.json"
	// KeptOptionsFile holds them from an uninstall, at which Claude Code forgets them, to the
	// next install. Without its storeDir that would not find the history, and without
	// its retentionDays it would delete some.
	KeptOptionsFile = "uninstalled-options.json"
)

// readOptions applies the plugin options that Claude Code gives to hooks.
func (s *Settings) readOptions() {
	entries := slices.DeleteFunc(os.Environ(), func(entry string) bool { return !strings.HasPrefix(entry, optionPrefix) })
	slices.Sort(entries) // of two spellings of a key, the same one always wins
	for _, entry := range entries {
		variable, text, _ := strings.Cut(entry, "=")
		k := lookup(variable[len(optionPrefix):])
		if k == nil {
			s.reportUnknown(variable, variable[len(optionPrefix):])
			continue
		}
		if strings.TrimSpace(text) == "" {
			continue
		}
		if s.options == nil {
			s.options = map[string]string{}
		}
		s.options[k.name] = text
		s.apply(variable, k, value{text: text})
	}
}

// MirrorOptions copies a hook's plugin options to a file beside config.jsonc,
// where programs started from a shell find them. The file is replaced
// atomically, only when it differs, and removed when no option is set. Outside
// a hook the options are unknown, so nothing is done.
func (s Settings) MirrorOptions() error {
	if !s.inHook || s.Dir == "" {
		return nil
	}
	if err := mirror(filepath.Join(s.Dir, MirrorFile), s.options); err != nil {
		return fmt.Errorf("save the plugin options for the shell: %w", err)
	}
	return nil
}

func mirror(path string, options map[string]string) error {
	if len(options) == 0 {
		return disk.Remove(path)
	}
	data, err := json.MarshalIndent(options, "", "  ")
	if err != nil {
		return err
	}
	data = append(data, '\n')
	if old, err := textfile.Read(path, maxFileBytes, 0); err == nil && old == string(data) {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(path), disk.FolderPerm); err != nil {
		return err
	}
	return disk.Publish(path, data)
}
