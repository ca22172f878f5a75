// Command tm-hook is tm-record for an agent's hooks, only quicker: it passes the
// event on stdin to the project's watcher, and starts tm-record only if it must.
package main

import (
	"os"

	"timemachine/internal/agent/relay"
	"timemachine/internal/base/program"
)

// main always returns, so that the process exits 0: status 2 would block the agent's call.
func main() {
	program.CrashBySignal()
	stdout, err := relay.Send(relay.Event{Args: os.Args[1:], Env: os.Environ(), Payload: os.Stdin})
	if err != nil {
		_, _ = os.Stderr.WriteString("tm-hook: an event was not recorded: " + err.Error() + "\nhint: run: tm doctor\n")
	}
	if len(stdout) > 0 {
		_, _ = os.Stdout.Write(stdout) // nobody is left to tell
	}
}
