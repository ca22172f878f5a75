package agents

import (
	"timemachine/internal/agent/adapter"
	"timemachine/internal/agent/claude"
	"timemachine/internal/agent/codex"
	"timemachine/internal/agent/copilot"
	"timemachine/internal/agent/cursor"
	"timemachine/internal/agent/gemini"
	"timemachine/internal/agent/nodecode"
	"timemachine/internal/agent/opencode"
)

// adapters has every agent that --agent can name.
var adapters = []adapter.Adapter{
	claude.Adapter{},
	codex.Adapter{},
	gemini.Adapter{},
	copilot.Adapter{},
	cursor.Adapter{},
	nodecode.Adapter{},
	opencode.Adapter{},
}

// Find returns the adapter with that name.
func Find(name string) (adapter.Adapter, bool) {
	for _, a := range adapters {
		if a.Profile().Name == name {
			return a, true
		}
	}
	return nil, false
}
