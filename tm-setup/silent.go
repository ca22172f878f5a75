package main

import (
	"timemachine/internal/base/program"
	"timemachine/internal/engine/settings"
	"timemachine/internal/setup/claude"
	"timemachine/internal/setup/doctor"
	"timemachine/internal/setup/install"
	"timemachine/internal/ui/cli"
	"timemachine/internal/upkeep/health"
)

// silentCommand tells tm status which agents are set up, and yet will run no hook of ours in the project.
type silentCommand struct {
	Root   string     `arg:""`
	Agents agentNames `arg:"" optional:""`
}

func (c *silentCommand) Run(env *cli.Env) error {
	bin, err := program.Folder()
	if err != nil {
		return err
	}
	var found []health.Silence
	if c.Agents.cover(claudeName) {
		found = claude.Silences(doctor.Setup{Settings: settings.Load(), Root: c.Root, Bin: bin})
	}
	for _, p := range connected(install.Beside(bin)) {
		if p.Project = c.Root; c.Agents.cover(p.Agent.Name) {
			found = append(found, p.Silences()...)
		}
	}
	return env.PrintJSON(found)
}
