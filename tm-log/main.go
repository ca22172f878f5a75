// Command tm-log reads a project's timeline. It writes nothing in the store.
package main

import "timemachine/internal/cli"

func main() {
	cli.Main("tm-log", &struct {
		cli.Globals
		Log      logCommand      `cmd:"" aliases:"timeline" help:"Draw the session's steps."`
		Show     showCommand     `cmd:"" help:"Show a step's input, result and changed files."`
		Sessions sessionsCommand `cmd:"" help:"List the project's sessions, latest first."`
		Status   statusCommand   `cmd:"" help:"Say whether the project is protected, and if not, why."`
		Report   reportCommand   `cmd:"" help:"Write the session as one HTML page."`
		Frame    frameCommand    `cmd:"" hidden:""`
	}{})
}
