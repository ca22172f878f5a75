package main

import (
	"timemachine/internal/setup/codex"
	"timemachine/internal/setup/copilot"
	"timemachine/internal/setup/cursor"
	"timemachine/internal/setup/gemini"
	"timemachine/internal/setup/hookup"
	"timemachine/internal/setup/nodecode"
	"timemachine/internal/setup/opencode"
)

// otherAgents lists those that are set up by editing their config. Claude Code has commands for that.
var otherAgents = []*hookup.Agent{
	codex.Agent,
	cursor.Agent,
	nodecode.Agent,
	gemini.Agent,
	copilot.Agent,
	opencode.Agent,
}
