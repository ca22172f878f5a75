package doctor

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"

	"timemachine/internal/agent/agents"
	"timemachine/internal/base/disk"
	"timemachine/internal/base/fail"
	"timemachine/internal/base/shell"
	"timemachine/internal/base/version"
	"timemachine/internal/base/words"
	"timemachine/internal/cause/isolate"
	"timemachine/internal/engine/store"
	"timemachine/internal/engine/watch"
	"timemachine/internal/session/history"
	"timemachine/internal/session/timeline"
	"timemachine/internal/upkeep/health"
)

// checkProject shares what tm status finds among three checks.
func (s Setup) checkProject() (config, stored, watcher Check) {
	config, stored = Check{Name: "settings", Summary: "no config.jsonc"}, Check{Name: "store"}
	if file := filepath.Join(s.Settings.Dir, "config.jsonc"); s.Settings.Dir != "" && disk.Exists(file) {
		config.Summary = file
	}
	report, _ := health.Check(health.Project{ // its only error would be from Session
		Settings: s.Settings, Root: s.Root, Spell: s.Spell, Caller: agents.Caller(), Missed: agents.Missed,
		Session: func(st *store.Store) (*timeline.Session, error) {
			h, err := history.Open(st, "")
			if err == nil {
				s.checkTimeline(&stored, h.Session)
				return h.Session, nil
			}
			if !errors.Is(err, store.ErrNone) {
				stored.Add(Problem, "bad_store", err.Error(), append(fail.Hints(err, s.Spell), "run: "+s.Spell(store.Repair()))...)
			}
			return nil, nil
		},
	})
	for _, f := range slices.Concat(report.Reasons, report.Warnings) {
		s.place(f, &config, &stored)
	}
	st := store.At(s.Settings, s.Root)
	s.checkPlace(&stored, st, report.Sessions)
	return config, stored, s.checkWatcher(st, report.Watcher)
}

// checkTimeline reads the latest session's steps, which tm status only counts.
func (s Setup) checkTimeline(c *Check, session *timeline.Session) {
	if lines, err := session.Unreadable(); err != nil {
		c.Add(Problem, "bad_store", "cannot read the timeline: "+err.Error(), "check the owner and permissions of "+session.Dir)
	} else if lines > 0 {
		c.Add(Warning, "torn_timeline", "session "+session.ID+" has "+words.Count(lines, "torn line")+" in its timeline, which readers pass over",
			"to see what can be restored, run: "+s.command("verify"))
	}
}

// place gives a finding its check and its weight, and a fix if it has none.
func (s Setup) place(f health.Finding, config, stored *Check) {
	c, status, fix := stored, Problem, "run: "+s.command("verify")
	switch f.Code {
	case "no_store", "no_snapshot", "torn_baseline": // nothing in the set-up is wrong
		return
	case "lost_repo", "unread_ignore_file", "ignored_unprotected", "ignored_too_large", "ignored_unfollowed":
		status = Warning
	case "setting":
		c, fix = config, "correct it or remove it; until then it is ignored"
	case "manual":
		c, status = config, Warning
	case "snapshots_off":
		if s.outsideProject() {
			status, fix = Warning, "run this in a project's folder to check its store"
		} else {
			c, fix = config, "correct storeDir in TM_STORE_DIR, the plugin's options or "+filepath.Join(s.Settings.Dir, "config.jsonc")
		}
	case "disk_full":
		fix = "free some room, for example with: " + s.command("gc", "--all")
	case "trouble":
		status, fix = Warning, "if it is no longer happening, check the history with: "+s.command("verify")
	case "snapshot_running", "store_full":
		status = Warning
	}
	if len(f.Hints) == 0 {
		f.Hints = []string{fix}
	}
	c.Findings = append(c.Findings, Finding{status, f})
}

func (s Setup) outsideProject() bool { return s.Root == s.Settings.Home || s.Root == "/" }

// checkPlace looks at where the store is, or will be.
func (s Setup) checkPlace(c *Check, st *store.Store, sessions int) {
	if st.Dir == "" {
		return
	}
	info, err := os.Stat(st.Dir)
	if err != nil {
		c.Summary = "nothing recorded yet for " + s.Root
		if err := disk.CheckReserve(health.NearestExisting(st.Dir), 0); err != nil && len(c.Findings) == 0 {
			s.place(health.Finding{Code: "disk_full", Message: err.Error()}, nil, c)
		}
		return
	}
	c.Summary = words.Count(sessions, "session") + " in " + st.Dir
	// A closed folder guards all that is in it.
	if perm := info.Mode().Perm(); info.IsDir() && perm&0o077 != 0 {
		c.Add(Warning, "store_open", fmt.Sprintf("the store holds copies of your files, and its mode %04o lets other users in", perm),
			"run: "+shell.Join([]string{"chmod", "-R", "go-rwx", st.Dir}))
	}
}

// checkWatcher finds no problems, only warnings: without a watcher, snapshots are slower but the same.
func (s Setup) checkWatcher(st *store.Store, state *watch.State) Check {
	c := Check{Name: "watcher"}
	restart := "run: " + s.command("watch", "--stop")
	if why := watch.Barred(st); why != "" {
		c.Summary = "not used: " + why
		return c
	}
	if state == nil {
		c.Summary = "not running; the first recorded change starts one"
		return c
	}
	switch {
	case state.Running && state.Version != "" && state.Version != version.String():
		c.Add(Warning, "mixed_versions", fmt.Sprintf("mixed versions: this is %s, but the watcher, process %d, is %s", version.String(), state.PID, state.Version), restart)
	case state.Running && state.Troubled():
		c.Add(Warning, "watcher_scans", state.String(), "to have a new one started, "+restart, "or set watch to false, and every snapshot scans")
	case strings.HasPrefix(state.Reason, "the watcher could not start"):
		c.Add(Warning, "watcher_failed", state.Reason, "to try again, run: "+s.command("watch"))
	case state.Running:
		c.Summary = state.String()
	default:
		c.Summary = state.Reason
	}
	suggestWatchman(&c, st, state, restart)
	return c
}

// checkIsolation tries an overlay with a scratch store, so that the real one is left alone.
func (s Setup) checkIsolation() Check {
	c := Check{Name: "isolation"}
	st := store.At(s.Settings, s.Root)
	temp, err := os.MkdirTemp(scratchParent(st), ".tm-doctor-")
	if err != nil {
		c.Add(Unchecked, "isolation", "cannot make a folder to try an overlay in: "+err.Error())
		return c
	}
	defer os.RemoveAll(temp)
	st.Dir = filepath.Join(temp, "store")
	if st.Off != "" || !disk.IsFolder(s.Root) {
		if st.Root, err = os.MkdirTemp(temp, "project-"); err != nil {
			c.Add(Unchecked, "isolation", "cannot make a project to try an overlay on: "+err.Error())
			return c
		}
	}
	c.Summary = isolate.Overlay + ": proofs and isolated reruns copy nothing"
	if obstacle := isolate.Trial(st); obstacle != nil {
		c.Summary = fmt.Sprintf("%s: proofs and isolated reruns copy the project, since an overlay is not available: %v", isolate.Copy, obstacle)
	}
	return c
}

// scratchParent is on the store's file system, since not every kind can hold an overlay's layer.
func scratchParent(st *store.Store) string {
	near := health.NearestExisting(filepath.Dir(st.Dir))
	var ours, temp unix.Stat_t
	if st.Dir == "" || unix.Stat(near, &ours) != nil || unix.Stat(os.TempDir(), &temp) == nil && ours.Dev == temp.Dev {
		return os.TempDir()
	}
	return near
}
