package main

import (
	"errors"
	"path/filepath"
	"runtime"
	"syscall"

	"timemachine/internal/base/disk"
	"timemachine/internal/engine/settings"
	"timemachine/internal/engine/store"
	"timemachine/internal/ui/cli"
	"timemachine/internal/upkeep/gc"
)

// backgroundCommand is the clean-up that other programs start. Its failures show in tm status.
type backgroundCommand struct {
	Store string `arg:""`
	All   bool
}

func (c *backgroundCommand) Run(*cli.Env) error {
	disk.CloseInherited()
	// On Linux a priority is a thread's, and git inherits it from this one.
	runtime.LockOSThread()
	_ = syscall.Setpriority(syscall.PRIO_PROCESS, 0, 19) // it does the same work at any priority
	s := settings.Load()
	st, err := gc.Open(s, c.Store)
	if err != nil {
		return err
	}
	stores := []*store.Store{st}
	if c.All {
		stores, _ = gc.Projects(s, filepath.Dir(c.Store)) // a later release cleans its own
	}
	for _, st := range stores {
		if _, _, err := clean(st, retention(s), false); errors.Is(err, gc.ErrDamaged) {
			st.Report("the clean-up failed: "+err.Error(), store.Repair().Words...)
		} else if err != nil {
			st.Report("the clean-up failed: " + err.Error())
		}
	}
	return nil
}
