// Command tm-setup puts Time Machine in place.
package main

import "timemachine/internal/cli"

func main() {
	var grammar struct {
		cli.Globals
		Install installCommand `cmd:"" help:"Register the plugin with Claude Code."`
	}
	cli.Main("tm-setup", &grammar)
}
