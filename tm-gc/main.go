// Tm-gc keeps the store small and sound.
package main

import "timemachine/internal/cli"

func main() {
	var grammar struct {
		cli.Globals
		Gc         gcCommand         `cmd:"" help:"Delete old sessions and compact the store."`
		Forget     forgetCommand     `cmd:"" help:"Remove a session, or all history, from the disk."`
		Background backgroundCommand `cmd:"" hidden:""`
		Du         duCommand         `cmd:"" help:"Show what takes the room in the store."`
		Verify     verifyCommand     `cmd:"" help:"Check that every listed step can be restored."`
	}
	cli.Main("tm-gc", &grammar)
}
