package claude

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/tailscale/hujson"

	"timemachine/internal/base/disk"
	"timemachine/internal/engine/settings"
)

// keepOptions copies the plugin's options out of Claude Code's settings.
func keepOptions(s settings.Settings) error {
	if s.Dir == "" {
		return nil
	}
	var host struct {
		PluginConfigs map[string]struct{ Options map[string]any }
	}
	if err := readOptions(filepath.Join(filepath.Dir(s.Dir), "settings.json"), &host); err != nil {
		return err
	}
	options := host.PluginConfigs[PluginID].Options
	if len(options) == 0 {
		return nil
	}
	data, err := json.Marshal(options)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(s.Dir, disk.FolderPerm); err != nil {
		return err
	}
	return disk.Publish(filepath.Join(s.Dir, settings.KeptOptionsFile), append(data, '\n'))
}

// withKeptOptions calls install with the flags that set the kept options, and
// drops them once it has succeeded.
func withKeptOptions(s settings.Settings, install func(flags []string) error) error {
	if s.Dir == "" {
		return install(nil)
	}
	file := filepath.Join(s.Dir, settings.KeptOptionsFile)
	var options map[string]any
	if err := readOptions(file, &options); err != nil {
		return err
	}
	var flags []string
	for _, key := range slices.Sorted(maps.Keys(options)) {
		if value := fmt.Sprint(options[key]); value != "" {
			flags = append(flags, "--config", key+"="+value)
		}
	}
	if len(flags) == 0 {
		return install(nil)
	}
	if err := install(flags); err != nil {
		return fmt.Errorf("with the options kept in %s: %w", file, err)
	}
	return os.Remove(file)
}

// readOptions takes a missing or blank file for an empty one.
func readOptions(file string, v any) error {
	data, err := os.ReadFile(file)
	data = bytes.TrimPrefix(data, []byte("\ufeff"))
	if errors.Is(err, fs.ErrNotExist) || err == nil && len(bytes.TrimSpace(data)) == 0 {
		return nil
	}
	if err == nil {
		data, err = hujson.Standardize(data)
	}
	if err == nil {
		err = json.Unmarshal(data, v)
	}
	if err != nil {
		return fmt.Errorf("cannot read the plugin's options in %s: %w", file, err)
	}
	return nil
}
