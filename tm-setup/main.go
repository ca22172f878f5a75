// Command tm-setup puts Time Machine in place.
package main

import "timemachine/internal/cli"

func main() {
	var grammar struct {
		cli.Globals
		Install    installCommand    `cmd:""`
		Uninstall  uninstallCommand  `cmd:""`
		Doctor     doctorCommand     `cmd:""`
		Completion completionCommand `cmd:""`
		Demo       demoCommand       `cmd:""`
	}
	cli.Main("tm-setup", &grammar)
}
