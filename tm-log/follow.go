package main

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"

	xterm "golang.org/x/term"

	"timemachine/internal/base/fail"
	"timemachine/internal/session/history"
	"timemachine/internal/session/standing"
	"timemachine/internal/session/timeline"
	"timemachine/internal/ui/cli"
	"timemachine/internal/ui/logview"
)

// pollInterval is how often --follow looks for new steps.
const pollInterval = 250 * time.Millisecond

const (
	enterScreen = "\x1b[?1049h\x1b[?25l"
	leaveScreen = "\x1b[?25h\x1b[?1049l"
	cursorHome  = "\x1b[H"
	eraseLine   = "\x1b[2K"
	eraseBelow  = "\x1b[J"
)

// follow shows steps as they come, until it is interrupted. It waits for a
// first one, and unless a session is named it moves on to whichever is latest.
func (c *logCommand) follow(env *cli.Env, limit int) error {
	if env.Slash {
		return fail.Usage("--follow never ends, so it needs a terminal of its own").Hint("keep the timeline open here with: /tm-pane")
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	settings, _ := env.Project()
	show := (&stream{env: env, limit: limit, seen: map[string]bool{}}).show
	if env.Tree && env.Terminal {
		env.Printf(enterScreen)
		defer env.Flush()
		defer env.Printf(leaveScreen)
		show = (&screen{env: env, limit: limit}).show
	}
	for {
		var filter logview.Filter
		st, h, err := current(env, settings)
		if err == nil && h != nil {
			filter, err = c.filter(env, st)
		}
		if err != nil {
			return err
		}
		if err := show(h, filter); err != nil {
			return err
		}
		env.Flush()
		select {
		case <-ctx.Done():
			return nil
		case <-time.After(pollInterval):
		}
	}
}

// stream prints each step once, for a pipe.
type stream struct {
	env   *cli.Env
	limit int
	seen  map[string]bool
	begun bool
}

func (s *stream) show(h *history.History, filter logview.Filter) error {
	first := !s.begun
	if s.begun = true; h == nil {
		return nil
	}
	var steps []timeline.Step
	err := h.Session.Backward(func(step *timeline.Step) bool {
		if s.seen[step.Ref()] {
			return false
		}
		steps = append(steps, *step)
		return true
	})
	if err != nil || len(steps) == 0 {
		return err
	}
	if filter.Branch != "" {
		// Only the whole timeline tells which steps lead to a branch.
		if steps, err = h.Session.Steps(); err != nil {
			return err
		}
	}
	slices.SortFunc(steps, func(a, b timeline.Step) int { return a.N - b.N })
	if err := standing.Fill(h.Store, steps); err != nil {
		return err
	}
	chosen, err := filter.Apply(h.Store, slices.Clone(steps))
	if err != nil {
		return err
	}
	if first && s.limit > 0 {
		chosen = chosen[max(len(chosen)-s.limit, 0):]
	}
	for i := range chosen {
		if !s.seen[chosen[i].Ref()] {
			err = errors.Join(err, printStep(s.env, &chosen[i]))
		}
	}
	for i := range steps {
		s.seen[steps[i].Ref()] = true
	}
	return err
}

// screen keeps the end of the tree on a terminal.
type screen struct {
	env   *cli.Env
	limit int
	drawn view
}

// view is all that a drawing depends on.
type view struct {
	session       string
	size, active  int64
	minute        int64 // the title says how long ago the session was active
	columns, rows int
}

func (s *screen) show(h *history.History, filter logview.Filter) error {
	columns, rows, err := xterm.GetSize(int(os.Stdout.Fd()))
	if err != nil || rows == 0 {
		columns, rows = s.env.Columns, treeLimit
	}
	now := view{columns: columns, rows: rows, minute: time.Now().Unix() / 60}
	if h != nil {
		state, err := h.Session.State()
		if err != nil {
			return err
		}
		now.session, now.size, now.active = h.Session.ID, state.Size, state.Active.UnixNano()
	}
	if now == s.drawn {
		return nil
	}
	s.drawn = now
	lines, err := latest(h, filter, s.limit, rows-1, logview.Style{Paint: s.env.Paint, Columns: columns})
	if err != nil {
		return err
	}
	// Writing over the old lines does not flicker, as clearing them first would.
	s.env.Printf("%s%s%s\n%s", cursorHome, eraseLine, strings.Join(lines, "\n"+eraseLine), eraseBelow)
	return nil
}

// latest draws as many of the last steps as fit in rows, and at most limit
// unless that is 0. With no history it says that it is waiting.
func latest(h *history.History, filter logview.Filter, limit, rows int, style logview.Style) ([]string, error) {
	if h == nil {
		return []string{style.Paint.Dim("Waiting for the first step.")}, nil
	}
	if rows = max(rows, 1); limit == 0 || limit > rows {
		limit = rows
	}
	window, err := logview.Read(h.Store, h.Session, filter, limit)
	if err != nil {
		return nil, err
	}
	window.ReadPrompts(h.Store)
	lines := window.Tree(style)
	for len(lines) > rows && len(window.Steps) > 1 {
		window.Steps, window.Hidden = window.Steps[1:], window.Hidden+1
		lines = window.Tree(style)
	}
	return lines[max(len(lines)-rows, 0):], nil
}
