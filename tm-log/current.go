package main

import (
	"errors"
	"os"

	"timemachine/internal/engine/settings"
	"timemachine/internal/engine/store"
	"timemachine/internal/session/history"
	"timemachine/internal/ui/cli"
)

// current opens the session for a view that stays on the screen. Unlike env.Open
// it prints nothing and, after /clear, does not fall back on the previous session.
// The history is nil while nothing is recorded.
func current(env *cli.Env, s settings.Settings) (st *store.Store, h *history.History, err error) {
	if st, err = store.Open(s, env.Root(s)); err == nil {
		h, err = history.Open(st, env.SessionName())
	}
	if isBlank(env, err) {
		return st, nil, nil
	}
	return st, h, err
}

// isBlank reports whether err only says that nothing is recorded yet, and not that a named session is missing.
func isBlank(env *cli.Env, err error) bool {
	return errors.Is(err, store.ErrNone) && env.Session == "" && os.Getenv("TM_SESSION") == ""
}
