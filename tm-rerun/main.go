// Command tm-rerun runs a step again and shows what changed in its result.
package main

import (
	"timemachine/internal/cli"
	"timemachine/internal/isolate"
)

func main() {
	isolate.Enter()
	cli.Main("tm-rerun", &struct {
		cli.Globals
		Rerun rerunCommand `cmd:""`
	}{})
}
