// Command tm-rerun runs a step again and shows what changed in its result, or runs any command on a past state.
package main

import (
	"timemachine/internal/cause/isolate"
	"timemachine/internal/ui/cli"
)

func main() {
	isolate.Enter()
	cli.Main("tm-rerun", &struct {
		cli.Globals
		Rerun rerunCommand `cmd:""`
		At    atCommand    `cmd:""`
	}{})
}
