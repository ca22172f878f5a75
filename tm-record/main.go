// Command tm-record turns one event on stdin into steps; --agent NAME says whose it is.
// With a verb, it records a shell command instead.
package main

import (
	"os"

	"timemachine/internal/agent/hook"
	"timemachine/internal/ui/cli"
)

type grammar struct {
	cli.Globals

	Run    Run    `cmd:""`
	Finish Finish `cmd:"" hidden:"" help:"Take a snapshot however long that takes."`
	Warm   Warm   `cmd:"" hidden:"" help:"Read the project ahead of the first snapshot."`
}

func main() {
	// An event skips the grammar, which would cost more than recording it.
	if agent, ok := hook.Agent(os.Args[1:]); ok {
		recordEvent(agent)
		return
	}
	cli.Main("tm-record", &grammar{})
}
