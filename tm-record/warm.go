package main

import (
	"context"

	"timemachine/internal/base/disk"
	"timemachine/internal/engine/store"
	"timemachine/internal/session/record"
	"timemachine/internal/ui/cli"
)

// Warm is the process that reads a project ahead of a session's first call.
type Warm struct{}

// Run reports no failure to the store: the first call meets it too, and says so on its step.
func (Warm) Run(env *cli.Env) error {
	disk.CloseInherited()
	st, err := store.Open(env.Project())
	if err != nil {
		return err
	}
	return record.Warm(context.Background(), st)
}
