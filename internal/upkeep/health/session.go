package health

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"path/filepath"
	"slices"

	"timemachine/internal/base/disk"
	"timemachine/internal/base/fail"
	"timemachine/internal/base/shell"
	"timemachine/internal/engine/snapshot"
	"timemachine/internal/engine/store"
	"timemachine/internal/git/ignore"
	"timemachine/internal/session/ledger"
	"timemachine/internal/session/timeline"
)

// recentSteps is how far back a write to an uncovered path is still reported.
const recentSteps = 200

func (c *checkup) checkSessions(choose func(*store.Store) (*timeline.Session, error)) error {
	sessions, err := timeline.Sessions(c.store)
	if err != nil {
		c.unreadable(err)
		return nil
	}
	c.Sessions = len(sessions)
	session, err := choose(c.store)
	if err != nil {
		return err
	}
	if session == nil {
		session = c.startedSession()
	}
	state := &timeline.State{}
	if session != nil {
		if state, err = session.State(); err != nil {
			c.unreadable(err)
			return nil
		}
		c.describe(session, state)
		if file, stuck := session.Stuck(); stuck {
			c.stop("session_locked", "no call is being recorded: "+timeline.ErrStuck.Error(),
				"find that process with: "+shell.Join([]string{"lsof", file}), "let it go on, or end it")
		}
		if gap := c.missed(state); gap != "" && !c.resumedElsewhere(session, state) {
			c.stop("calls_missed", gap, "take a snapshot now with: "+c.command("snap"),
				"stop the turn, and type /reload-plugins in Claude Code", "if it goes on, check the set-up with: "+c.command("doctor"))
		}
		c.checkWrites(session, state)
		c.checkUnfollowed(state)
		if len(c.Reasons) == 0 {
			c.checkWritable(session.Dir)
		}
	}
	c.checkSnapshots(state, sessions)
	return nil
}

func (c *checkup) unreadable(err error) {
	c.stop("bad_store", "cannot read the timeline: "+err.Error(), append(fail.Hints(err, c.spell), "check the owner and permissions of "+c.Store)...)
}

// startedSession finds the latest session that has begun but has no step yet.
func (c *checkup) startedSession() (latest *timeline.Session) {
	sessions, _ := timeline.Begun(c.store) // listed once already
	var active timeline.State
	for _, session := range sessions {
		if state, err := session.State(); err == nil && state.Active.After(active.Active) {
			latest, active = session, *state
		}
	}
	return latest
}

func (c *checkup) describe(session *timeline.Session, state *timeline.State) {
	c.Session, c.Live, c.Ended, c.Active, c.Branch = session.ID, state.Live(), state.Ended, state.Active, state.Branch
	c.Steps, c.Turns, c.Snapshots = state.Steps, state.Turn, state.Snapshots
	if state.Looks > 0 {
		c.SnapshotMS = math.Round(10*state.LookMS/float64(state.Looks)) / 10
	}
}

func (c *checkup) checkSnapshots(state *timeline.State, sessions []*timeline.Session) {
	retry := "take a snapshot now with: " + c.command("snap")
	latest := cmp.Or(state.Snapshot, state.Settled)
	switch {
	case len(c.Reasons) > 0: // they explain a failed or missing snapshot
	case (state.Overrun || latest.IsZero()) && c.store.Busy():
		which := "a"
		if state.Baseline.IsZero() {
			which = "the first"
		}
		c.stop("snapshot_running", which+" snapshot is still being taken", "wait for it, then check again with: "+c.command("status"))
	case state.SnapshotError != "":
		c.stop("snapshot_failed", "the last snapshot failed: "+state.SnapshotError, retry)
	case latest.IsZero() && !state.Live() && !slices.ContainsFunc(sessions, hasBaseline):
		// A live session needs none yet: it takes its baseline before the first call that can change files.
		c.stop("no_snapshot", "no snapshot has been taken yet", retry)
	}
	if latest.IsZero() || c.store.CheckRepository() != nil {
		return
	}
	snap, err := snapshot.Load(c.store.DB, latest)
	if err != nil {
		// A new snapshot neither mends the older ones nor fits into a broken repository.
		c.stop("damaged", "the latest snapshot is damaged or gone: "+err.Error(), "run: "+c.spell(store.Repair()), retry)
		return
	}
	c.Snapshot = latest.String()
	skipped := snap.Manifest().Skipped
	for _, path := range slices.Sorted(maps.Keys(skipped)) {
		// A linked worktree is no gap: it is a project of its own.
		if skipped[path] != snapshot.Worktree {
			c.Skipped = append(c.Skipped, timeline.Skip{Path: timeline.NewPath(string(path)), Reason: skipped[path]})
			c.checkRules(string(path))
		}
	}
}

func hasBaseline(session *timeline.Session) bool {
	state, err := session.State()
	return err == nil && !state.Baseline.IsZero()
}

// resumedElsewhere reports whether another project has heard from the session since. One that was killed never says that it ended here.
func (c *checkup) resumedElsewhere(session *timeline.Session, here *timeline.State) bool {
	return slices.ContainsFunc(disk.List(filepath.Dir(c.store.Dir)), func(dir string) bool {
		there, err := timeline.At(&store.Store{Dir: dir}, session.ID).State()
		return err == nil && there.Hooked.After(here.Hooked)
	})
}

// ranOutside reports whether the agent's own folder was one that no snapshot covers, as after Claude Code's /cd.
// A session whose calls are shared out among projects has them covered there.
func ranOutside(step *timeline.Step, state *timeline.State) bool {
	return !state.Hooked.IsZero() && filepath.IsAbs(step.Cwd) && step.Worktree == "" && step.Status != timeline.Denied
}

func (c *checkup) checkWrites(session *timeline.Session, state *timeline.State) {
	steps, err := session.Tail(recentSteps, nil)
	if err != nil {
		c.unreadable(err)
		return
	}
	if len(steps) > 0 && steps[0].Kind == timeline.Baseline && steps[0].Torn {
		c.warn("torn_baseline", "a call ran while the baseline was being taken, so a restore to step 0 deletes nothing")
	}
	c.checkIgnored(steps)
	seen, latest := map[string]bool{}, true
	for _, step := range slices.Backward(steps) {
		if step.ByAgent() && step.Agent == "" && (step.Action == timeline.Shell || step.Action == timeline.Edit) {
			if latest && ranOutside(&step, state) && state.Live() {
				c.stop("agent_outside", fmt.Sprintf("the agent now works in %q, outside this project, where no snapshot is taken", step.Cwd),
					"to record that folder, start a new session there")
			}
			latest = false
		}
		if step.Action == timeline.Shell && ranOutside(&step, state) {
			step.Skipped = append(slices.Clip(step.Skipped), timeline.Skip{Path: timeline.NewPath(step.Cwd), Reason: ledger.Outside})
		}
		for _, skip := range step.Skipped {
			if (skip.Reason == snapshot.Ignored || skip.Reason == ledger.Outside) && !seen[skip.Name()] && !step.HasKept(skip.Name()) {
				seen[skip.Name()] = true
				c.Uncovered = append(c.Uncovered, Write{skip, step.N})
			}
		}
	}
}

// checkRules gives the cause if a skipped folder was left out for its ignore files.
func (c *checkup) checkRules(dir string) {
	for _, file := range snapshot.RuleFiles {
		if path := filepath.Join(c.Root, dir, file.Name); disk.Exists(path) {
			if _, err := ignore.ReadFile(file.Kind, path); err != nil {
				c.warn("ignore_file", fmt.Sprintf("%q is left out of snapshots: %v", dir, err))
			}
		}
	}
}
