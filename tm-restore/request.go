package main

import (
	"context"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"timemachine/internal/base/disk"
	"timemachine/internal/base/fail"
	"timemachine/internal/engine/store"
	"timemachine/internal/session/history"
	"timemachine/internal/ui/cli"
	"timemachine/internal/undo/restore"
)

// open begins every verb: it lets only a person act, then finds the session and the paths.
func open(env *cli.Env, yes bool, exclude []string) (h *history.History, o restore.Options, out *report, err error) {
	if h, o, out, err = openAny(env, yes, exclude); err == nil {
		err = h.Session.RequireOwn()
	}
	return h, o, out, err
}

// openAny is open for a pick, which may read a pulled session, and then records in one of the project's own.
func openAny(env *cli.Env, yes bool, exclude []string) (h *history.History, o restore.Options, out *report, err error) {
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
	o = restore.Options{Store: st, Session: h.Own(), Apply: yes}
	if o.Paths, err = env.Paths(st, env.Rest); err != nil {
		return nil, o, nil, err
	}
	if o.Exclude, err = env.Paths(st, exclude); err != nil {
		return nil, o, nil, err
	}
	o.Paths, o.Exclude = history.Spellings(st, o.Paths, h.Session), history.Spellings(st, o.Exclude, h.Session)
	out, err = newReport(env, h, yes)
	out.session = o.Session.ID
	for _, path := range exclude {
		out.flags = append(out.flags, excludeFlag(path)...)
	}
	return h, o, out, err
}

// find reads the step argument. Where the session was only a guess, ID:N
// leaves nothing to guess, and the new step goes to that session.
func (r *report) find(h *history.History, arg string, o *restore.Options) (history.Point, error) {
	name, err := r.env.Step(arg)
	if err != nil {
		return history.Point{}, err
	}
	point, err := h.Find(name)
	if err != nil {
		return point, err
	}
	// Whoever means the file "main" must not have every file changed.
	if isBranch := name == arg && point.Step != nil && point.Name != name; isBranch && len(o.Paths) == 0 && disk.Exists(arg) {
		return point, fail.Usage("%q is both a branch and a path", arg).Hint("for the branch, name its last step: %s", point.Name)
	}
	return point, r.settle(h, point, o)
}

// settle lets only a pick use a pulled step, since only a pick copies what it needs into the project's own history.
func (r *report) settle(h *history.History, point history.Point, o *restore.Options) error {
	if point.Session != nil && point.Session.Pulled() {
		if len(r.words) == 0 || !r.picks() {
			return point.Session.RequireOwn()
		}
		r.live = nil // the step's name leaves nothing to guess
		return nil
	}
	if h.Guessed && strings.Contains(point.Name, ":") {
		r.settled = len(r.live) > 0 || point.Session.ID != r.session
		o.Session, r.session, r.live = point.Session, point.Session.ID, nil
	}
	return nil
}

// mistakenPath adds the way to give a path, if that is what stood in place of a step.
func mistakenPath(env *cli.Env, verb, arg string, err error) error {
	if fail.Code(err) != fail.CodeUsage || !disk.Exists(arg) {
		return err
	}
	return fail.Usage("%w", err).Hint("paths go after --, as in: %s", env.Command(verb, "3", "--", arg))
}

func interruptible() (context.Context, context.CancelFunc) {
	return signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
}
