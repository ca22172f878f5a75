package main

import (
	"context"

	"timemachine/internal/engine/store"
	"timemachine/internal/share/remote"
	"timemachine/internal/ui/cli"
)

func openRemote(ctx context.Context, env *cli.Env, st *store.Store, typed string, way remote.Direction) (*remote.Remote, error) {
	r, err := remote.Open(ctx, st, typed, way)
	if err == nil && env.Slash {
		r.KeepOffTerminal() // the agent has it, and would take a password for a prompt
	}
	return r, err
}
