// Command tm-log reads a project's timeline. It writes nothing in the store.
package main

import (
	"cmp"
	"errors"
	"os"
	"strings"
	"time"

	"timemachine/internal/base/words"
	"timemachine/internal/engine/settings"
	"timemachine/internal/engine/store"
	"timemachine/internal/session/history"
	"timemachine/internal/ui/cli"
)

func main() {
	cli.Main("tm-log", &struct {
		cli.Globals
		Log      logCommand      `cmd:"" aliases:"timeline"`
		Show     showCommand     `cmd:""`
		Sessions sessionsCommand `cmd:""`
		Status   statusCommand   `cmd:""`
		Report   reportCommand   `cmd:""`
		Frame    frameCommand    `cmd:"" hidden:""`
	}{})
}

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

// printFields writes one tab-separated line. No field is empty, since the
// shell's read and awk would run two tabs together.
func printFields(env *cli.Env, fields ...string) {
	for i, field := range fields {
		fields[i] = cmp.Or(words.Escape(field), "-")
	}
	env.Printf("%s\n", strings.Join(fields, "\t"))
}

func printLines(env *cli.Env, lines []string) {
	for _, line := range lines {
		env.Printf("%s\n", line)
	}
}

func timestamp(t time.Time) string { return t.UTC().Format(time.RFC3339) }
