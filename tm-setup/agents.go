package main

import (
	"timemachine/internal/setup/hookup"
)

// otherAgents lists those that are set up by editing their config. Claude Code has commands for that.
var otherAgents = []*hookup.Agent{
	// One line for each.
}
