// Command tm-why names the cause: of a failing test, or of a line.
package main

import (
	"timemachine/internal/cause/isolate"
	"timemachine/internal/ui/cli"
)

func main() {
	isolate.Enter()
	cli.Main("tm-why", &struct {
		cli.Globals
		Why   whyCommand   `cmd:""`
		Blame blameCommand `cmd:""`
	}{})
}
