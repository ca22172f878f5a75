// Command tm-setup puts Time Machine in place.
package main

import "timemachine/internal/cli"

func main() {
	var grammar struct {
		cli.Globals
		Install    installCommand    `cmd:"" help:"Register the plugin with Claude Code."`
		Uninstall  uninstallCommand  `cmd:"" help:"Remove the plugin and the programs, and keep the history."`
		Doctor     doctorCommand     `cmd:"" help:"Check the set-up, and say how to fix each problem."`
		Completion completionCommand `cmd:"" help:"Print the completion script for bash, zsh or fish."`
		Demo       demoCommand       `cmd:"" help:"Break a test in a scratch project, prove the cause and revert it."`
	}
	cli.Main("tm-setup", &grammar)
}
