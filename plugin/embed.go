// Package plugin holds the Claude Code plugin, so that the installer can write
// it out without a source folder at hand.
package plugin

import "embed"

// Files is the plugin's folder, less what Claude Code generates in it. The
// README and the icon serve only a catalog, so they are left out too: a change
// to them must not make an installed copy stale.
//
//go:embed .claude-plugin/plugin.json .mcp.json commands hooks/*.json hooks/*.ts libexec
//go:embed resident/.claude-plugin/plugin.json resident/hooks/*.json resident/hooks/*.ts
var Files embed.FS
