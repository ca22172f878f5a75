// Command tm-snap takes and reads snapshots.
package main

import (
	"context"

	"timemachine/internal/session/history"
	"timemachine/internal/ui/cli"
)

func main() {
	cli.Main("tm-snap", &struct {
		cli.Globals
		Snap   snapCommand   `cmd:""`
		Ls     lsCommand     `cmd:""`
		Cat    catCommand    `cmd:""`
		Export exportCommand `cmd:""`
		Fork   forkCommand   `cmd:""`
	}{})
}

// filesAt opens the files at the step that arg names.
func filesAt(env *cli.Env, h *history.History, arg string) (*history.State, error) {
	name, err := env.Step(arg)
	if err != nil {
		return nil, err
	}
	state, err := h.Resolve(context.Background(), name)
	if err == nil && state.Torn {
		env.Warnf("files were changing while the snapshot of %s was taken, so it may be inexact", state.Name)
	}
	return state, err
}
