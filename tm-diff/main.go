// Command tm-diff sets two states of a project side by side.
package main

import "timemachine/internal/ui/cli"

func main() {
	cli.Main("tm-diff", &struct {
		cli.Globals
		Diff    diffCommand    `cmd:""`
		Compare compareCommand `cmd:""`
	}{})
}
