// Tm-gc keeps the store small and sound.
package main

import "timemachine/internal/cli"

func main() {
	var grammar struct {
		cli.Globals
	}
	cli.Main("tm-gc", &grammar)
}
