package main

import (
	"context"
	"os"
	"os/exec"

	"timemachine/internal/base/disk"
	"timemachine/internal/engine/store"
	"timemachine/internal/session/record"
	"timemachine/internal/ui/cli"
)

func warmer(r *record.Recorder) *exec.Cmd {
	self, _ := os.Executable() // without it the command fails to start, and the first call does the work
	return exec.Command(self, "warm", "-C", r.Store.Root)
}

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
