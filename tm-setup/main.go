// Command tm-setup puts Time Machine in place.
package main

import (
	"timemachine/internal/cause/isolate"
	"timemachine/internal/ui/cli"
)

func main() {
	isolate.Enter()
	var grammar struct {
		cli.Globals
		Install    installCommand    `cmd:""`
		Uninstall  uninstallCommand  `cmd:""`
		Doctor     doctorCommand     `cmd:""`
		Completion completionCommand `cmd:""`
		Demo       demoCommand       `cmd:""`
		Silent     silentCommand     `cmd:"" hidden:""`
	}
	cli.Main("tm-setup", &grammar)
}
