// Command tm-record turns one event on stdin into steps. With arguments, it
// records a shell command instead.
package main

import (
	"os"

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
	if len(os.Args) == 1 {
		recordEvent()
		return
	}
	cli.Main("tm-record", &grammar{})
}
