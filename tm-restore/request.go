package main

import (
	"context"
	"os"
	"os/signal"
	"syscall"

	"timemachine/internal/cli"
	"timemachine/internal/disk"
	"timemachine/internal/fail"
	"timemachine/internal/history"
	"timemachine/internal/restore"
	"timemachine/internal/store"
)

// open begins every verb: it lets only a person act, then finds the session and the paths.
func open(env *cli.Env, yes bool, exclude []string) (h *history.History, o restore.Options, out *report, err error) {
	if yes {
		if err := env.RequirePerson(); err != nil {
			return nil, o, nil, err
		}
	}
	st, err := store.Open(env.Project())
	if err != nil {
		return nil, o, nil, err
	}
	if !disk.Exists(st.Root) {
		return nil, o, nil, fail.Refused("the project %s is gone; no files were touched", st.Root).
			Hint("bring a step back with: %s", env.Command("export", "N", st.Root))
	}
	if h, err = env.History(st); err != nil {
		return nil, o, nil, err
	}
	o = restore.Options{Store: st, Session: h.Session, Apply: yes}
	if o.Paths, err = env.Paths(st, env.Rest); err != nil {
		return nil, o, nil, err
	}
	if o.Exclude, err = env.Paths(st, exclude); err != nil {
		return nil, o, nil, err
	}
	out, err = newReport(env, h, yes)
	for _, path := range exclude {
		out.flags = append(out.flags, excludeFlag(path)...)
	}
	return h, o, out, err
}

func interruptible() (context.Context, context.CancelFunc) {
	return signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
}
