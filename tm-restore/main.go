// Tm-restore puts a project's files back as a step left them. It is the only
// program that writes into the project.
package main

import "timemachine/internal/ui/cli"

func main() {
	var grammar struct {
		cli.Globals
		Restore restoreCommand `cmd:""`
		Revert  revertCommand  `cmd:""`
		Pick    pickCommand    `cmd:""`
		Undo    undoCommand    `cmd:""`
		Recover recoverCommand `cmd:""`
		Branch  branchCommand  `cmd:""`
	}
	cli.Main("tm-restore", &grammar)
}
