package main

import (
	"context"
	"os"
	"os/signal"
	"strconv"
	"syscall"
	"time"

	"timemachine/internal/cli"
	"timemachine/internal/disk"
	"timemachine/internal/fail"
	"timemachine/internal/history"
	"timemachine/internal/restore"
	"timemachine/internal/restore/plan"
	"timemachine/internal/store"
	"timemachine/internal/timeline"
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

// request words a restore to a step.
func request(ctx context.Context, h *history.History, point history.Point, o restore.Options, noClean bool) (restore.Request, error) {
	state, err := h.Files(ctx, point)
	if err != nil {
		return restore.Request{}, err
	}
	to, since := strconv.Itoa(point.Step.N), point.Step.Time
	if point.Before && point.Step.Kind != timeline.Baseline {
		to, since = to+"^", since.Add(-time.Nanosecond)
	}
	step := timeline.Step{Target: "restore to step " + to, Restore: &timeline.Restore{Verb: "restore", To: point.Session.ID + ":" + to}}
	if point.Session.ID != o.Session.ID {
		step.Target = "restore to step " + step.Restore.To
	}
	return restore.Request{
		Options: o, Since: since, Head: state.Head, Step: step,
		Target: plan.Target{Snapshot: state.Snapshot, Torn: state.Torn, NoClean: noClean || !o.Store.Settings.CleanUntracked},
	}, nil
}
