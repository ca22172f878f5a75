package claude

import (
	"bytes"
	"context"
	"encoding/json"
	"path/filepath"

	"timemachine/internal/engine/settings"
)

const residentID = residentName + "@" + Name

// loadsTooEarly reports whether the user's settings enable the plugin with no resident plugin
// above it, as an earlier release left them. Claude Code loads plugins in that order.
func loadsTooEarly(s settings.Settings) bool {
	var host struct{ EnabledPlugins json.RawMessage }
	if s.Dir == "" || readOptions(filepath.Join(filepath.Dir(s.Dir), "settings.json"), &host) != nil {
		return false
	}
	above, _, listed := bytes.Cut(host.EnabledPlugins, []byte(`"`+PluginID+`"`))
	return listed && !bytes.Contains(above, []byte(`"`+residentID+`"`))
}

// makeWay takes such a plugin out, keeping its options, so that installing it puts it after the resident one.
func makeWay(ctx context.Context, s settings.Settings) error {
	if !loadsTooEarly(s) {
		return nil
	}
	if err := keepOptions(s); err != nil {
		return err
	}
	_, _ = run(ctx, "plugin", "uninstall", PluginID, "--keep-data") // where it stays, it records all the same
	return nil
}
