// Tm-restore puts a project's files back as a step left them. It is the only
// program that writes into the project.
package main

import "timemachine/internal/cli"

func main() {
	var grammar struct {
		cli.Globals
		Restore restoreCommand `cmd:"" help:"Put the files back as step N left them."`
		Revert  revertCommand  `cmd:"" help:"Take out one step or one turn, and keep later work."`
		Undo    undoCommand    `cmd:"" help:"Revert the latest turn that changed files."`
		Branch  branchCommand  `cmd:"" help:"Go back to step N on a new branch; list or switch branches."`
	}
	cli.Main("tm-restore", &grammar)
}
