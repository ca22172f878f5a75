// Command tm-hook is tm-record for an agent's hooks, only quicker: it passes the
// event on stdin to the project's watcher, and starts tm-record only if it must.
package main

import (
	"os"
	"slices"

	"timemachine/internal/agent/relay"
	"timemachine/internal/base/program"
	"timemachine/internal/base/version"
)

const usage = `Usage: tm-hook [--agent NAME] < EVENT

Records one event of an agent's hook, as tm-record does, but through the watcher if one runs.
`

// main always returns, so that the process exits 0: status 2 would block the agent's call.
func main() {
	program.CrashBySignal()
	args := os.Args[1:]
	switch {
	case slices.Contains(args, "--version"):
		_, _ = os.Stdout.WriteString(version.String() + "\n")
	case slices.Contains(args, "--help"), slices.Contains(args, "-h"):
		_, _ = os.Stdout.WriteString(usage)
	default:
		send(args)
	}
}

func send(args []string) {
	stdout, err := relay.Send(relay.Event{Args: args, Env: os.Environ(), Payload: os.Stdin})
	if err != nil {
		_, _ = os.Stderr.WriteString("tm-hook: an event was not recorded: " + err.Error() + "\nhint: run: tm doctor\n")
	}
	if len(stdout) > 0 {
		_, _ = os.Stdout.Write(stdout) // nobody is left to tell
	}
}
