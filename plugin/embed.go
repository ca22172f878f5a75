// Package plugin holds the Claude Code plugin, so that the installer can write
// it out without a source folder at hand.
package plugin

import "embed"

// Files is the plugin's folder, less what Claude Code generates in it.
//
//go:embed .claude-plugin/plugin.json .mcp.json commands hooks/*.json hooks/*.ts libexec
var Files embed.FS
