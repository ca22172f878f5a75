// Command tm-log reads a project's timeline. It writes nothing in the store.
package main

import "timemachine/internal/ui/cli"

func main() {
	cli.Main("tm-log", &struct {
		cli.Globals
		Log      logCommand      `cmd:"" aliases:"timeline"`
		Show     showCommand     `cmd:""`
		Sessions sessionsCommand `cmd:""`
		Status   statusCommand   `cmd:""`
		Report   reportCommand   `cmd:""`
		Frame    frameCommand    `cmd:"" hidden:""`
	}{})
}
