// Tm-gc keeps the store small and sound.
package main

import "timemachine/internal/ui/cli"

func main() {
	var grammar struct {
		cli.Globals
		Gc         gcCommand         `cmd:""`
		Forget     forgetCommand     `cmd:""`
		Adopt      adoptCommand      `cmd:""`
		Background backgroundCommand `cmd:"" hidden:""`
		Du         duCommand         `cmd:""`
		Verify     verifyCommand     `cmd:""`
	}
	cli.Main("tm-gc", &grammar)
}
