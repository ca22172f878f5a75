// Command tm-share turns recorded turns into git commits, and carries a session to a teammate.
package main

import "timemachine/internal/ui/cli"

func main() {
	cli.Main("tm-share", &struct {
		cli.Globals
		Commits commitsCommand `cmd:""`
		Push    pushCommand    `cmd:""`
		Pull    pullCommand    `cmd:""`
	}{})
}
