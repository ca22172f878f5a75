// Package health says whether a project is protected, and if not, why. It only reads.
package health

import (
	"context"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"time"

	"golang.org/x/sys/unix"

	"timemachine/internal/base/disk"
	"timemachine/internal/base/fail"
	"timemachine/internal/base/words"
	"timemachine/internal/engine/capture"
	"timemachine/internal/engine/settings"
	"timemachine/internal/engine/store"
	"timemachine/internal/engine/watch"
	"timemachine/internal/session/event"
	"timemachine/internal/session/timeline"
	"timemachine/internal/upkeep/quota"
)

const (
	troubleAge  = 24 * time.Hour
	maxTroubles = 5
)

// Report is the state of a project, and what tm status --json prints.
type Report struct {
	// Protected says that the next change an agent makes can be taken back. It holds when there are no Reasons.
	Protected bool      `json:"protected"`
	Reasons   []Finding `json:"reasons,omitempty"`
	// Warnings need attention but do not stop snapshots.
	Warnings []Finding `json:"warnings,omitempty"`

	Root     string `json:"root"`
	Store    string `json:"store,omitempty"`
	Sessions int    `json:"sessions"`
	// Agents are those that have been recorded here, as --agent names them.
	Agents []string `json:"agents,omitempty"`
	// Unrecorded are those that are set up, but whose config keeps our hooks from running. Protected says nothing of them.
	Unrecorded []string `json:"unrecorded,omitempty"`
	// Watcher says whether snapshots use the watcher or scan, and why.
	Watcher *watch.State `json:"watcher,omitempty"`

	Session   string    `json:"session,omitempty"`
	Live      bool      `json:"live"`
	Ended     bool      `json:"ended,omitempty"`
	Active    time.Time `json:"active,omitzero"`
	Branch    string    `json:"branch,omitempty"`
	Steps     int       `json:"steps"`
	Turns     int       `json:"turns"`
	Snapshots int       `json:"snapshots"`
	// Snapshot is the latest that succeeded, and SnapshotMS the mean time that one takes.
	Snapshot   string  `json:"snapshot,omitempty"`
	SnapshotMS float64 `json:"snapshot_ms,omitempty"`

	// LostRepos is the repositories that were lately removed or replaced. Protected says nothing of them.
	LostRepos []timeline.Path `json:"lost_repos,omitempty"`
	// Ignoring says whose ignore rules hold, and NotRead whose do not, unless the project is simply git's.
	Ignoring []string `json:"ignoring,omitempty"`
	NotRead  []string `json:"not_read,omitempty"`

	// Skipped is what that snapshot lacks although no rule ignores it.
	Skipped []timeline.Skip `json:"skipped,omitempty"`
	// Uncovered is what recent steps wrote where no snapshot reaches, latest first.
	Uncovered []Write `json:"uncovered,omitempty"`
	// Ignored is the ignored files that recent steps changed or deleted, latest first.
	// IgnoredTotal also counts those that the steps had no room to name.
	Ignored      []IgnoredChange `json:"ignored,omitempty"`
	IgnoredTotal int             `json:"ignored_total,omitempty"`
	// Unprotected is the ignored files on disk that get no copy.
	Unprotected []timeline.Path `json:"unprotected,omitempty"`
}

// Finding is one thing that is wrong.
type Finding struct {
	// Code names the kind of finding, for scripts.
	Code    string   `json:"code"`
	Message string   `json:"message"`
	Hints   []string `json:"hints,omitempty"`
}

// Write is a step's write to a path that no snapshot holds.
type Write struct {
	timeline.Skip
	Step int `json:"step"`
}

// Project is what to check.
type Project struct {
	Settings settings.Settings
	Root     string
	// Session chooses the session to report on, or returns nil if none has steps.
	Session func(*store.Store) (*timeline.Session, error)
	// Spell writes the commands in hints.
	Spell fail.Speller
	// Caller is the agent whose shell asks, if any.
	Caller event.Caller
	// Missed words the gap if a session's agent has made calls of which no event told.
	Missed func(*timeline.State) string
	// Silences are what the agents' configs show.
	Silences []Silence
}

// checkup is a report in the making.
type checkup struct {
	Report
	store  *store.Store
	spell  fail.Speller
	caller event.Caller
	missed func(*timeline.State) string
	// confined says that the store is out of this process's reach, but not the recorder's.
	confined bool
}

func (c *checkup) command(words ...string) string { return c.spell(fail.TM(words...)) }

// Check examines the project. Whatever is wrong with it is in the report; the
// only error is that of choosing a session.
func Check(p Project) (*Report, error) {
	st, openErr := store.Open(p.Settings, p.Root)
	c := &checkup{Report: Report{Root: p.Root, Store: st.Dir}, store: st, spell: p.Spell, caller: p.Caller, missed: p.Missed}
	c.checkSettings()
	var latest map[string]time.Time
	switch {
	case errors.Is(openErr, store.ErrNone):
		c.checkWritable(NearestExisting(st.Dir))
		if len(c.Reasons) == 0 {
			c.stop("no_store", "nothing has been recorded here yet",
				"start your agent in this folder, or take a checkpoint with: "+c.command("snap"),
				"if it has worked here already, check the set-up with: "+c.command("doctor"))
		}
	case openErr != nil:
		c.stop("bad_store", openErr.Error(), fail.Hints(openErr, c.spell)...)
	default:
		c.checkStore()
		latest = c.checkAgents()
		c.checkLostRepos()
		if err := c.checkSessions(p.Session); err != nil {
			return nil, err
		}
	}
	c.checkSilences(p.Silences, latest)
	c.checkMove(openErr)
	c.checkOtherSystems()
	c.checkUnprotected()
	c.Protected = len(c.Reasons) == 0
	return &c.Report, nil
}

// checkMove names history from before a move that is not in this store.
func (c *checkup) checkMove(openErr error) {
	if err := c.store.Unfollowed; err != nil && openErr == nil && !disk.ReadOnly(err) {
		c.warn("moved", "the history has not yet followed a move of this folder: "+err.Error(), fail.Hints(err, c.spell)...)
	}
	for _, o := range c.store.LikelyOrphans() {
		c.warn("old_history", "a project like this one was recorded at "+o.Root+", and is no longer there",
			"if it is this one, take over its history with: "+c.spell(o.Command()))
	}
}

func (c *checkup) stop(code, message string, hints ...string) {
	c.Reasons = append(c.Reasons, Finding{code, message, hints})
}

func (c *checkup) warn(code, message string, hints ...string) {
	c.Warnings = append(c.Warnings, Finding{code, message, hints})
}

func (c *checkup) checkSettings() {
	s := c.store.Settings
	if !disk.IsFolder(c.Root) {
		c.stop("no_project", c.Root+" is not a folder", "check the path")
	}
	// A store with no folder cannot be opened, and that one finding covers its causes.
	homeless := c.store.Dir == ""
	if c.store.Off != "" && !homeless {
		c.stop("snapshots_off", "snapshots are off: "+c.store.Off)
	}
	if !s.AutoSnapshot {
		c.stop("manual", "autoSnapshot is off, so the agent's changes are not snapshotted",
			"turn it on in TM_AUTO_SNAPSHOT, the plugin's options or "+filepath.Join(s.Dir, "config.jsonc"),
			"or take checkpoints yourself with: "+c.command("snap"))
	}
	for _, problem := range s.Problems {
		if !homeless || problem.Source != "HOME" {
			c.warn("setting", problem.String())
		}
	}
}

func (c *checkup) checkStore() {
	st := c.store
	// A sandbox hides the watcher, too.
	if c.confined = recordedFromOutside(st, c.caller); st.Off == "" && !c.confined {
		c.Watcher = new(watch.Ask(context.Background(), st))
	}
	c.checkWritable(st.Dir, st.Path("lock"), st.Path("sessions"), st.Path("shadow.git", "objects"), st.Path("shadow.git", "refs"))
	if err := st.CheckRepository(); err != nil {
		c.stop("damaged", err.Error(), fail.Hints(err, c.spell)...)
	}
	if err := capture.Refused(st); err != nil {
		c.stop("over_limit", err.Error(), "list what need not be kept in .tmignore, then run: "+c.command("snap"))
	}
	c.checkRoom()
	for _, twin := range st.Twins() {
		c.warn("second_store", "more of this project's history is in "+twin+", recorded under another spelling of its path",
			"to use it, move it into a new folder, and run tm with TM_STORE_DIR set to that folder")
	}
	if st.Unfinished() {
		c.warn("unfinished_restore", "a restore is unfinished, so the files may be a mix of two states",
			"finish it with: "+c.command("restore", "--continue", "--yes"),
			"or take it back with: "+c.command("restore", "--undo", "--yes"))
	}
	troubles, err := st.Troubles(time.Now().Add(-troubleAge), math.MaxInt) // later ones must not hide a lost call
	if err != nil {
		c.warn("trouble", "cannot read the recorder's failures: "+err.Error())
	}
	c.checkLostCalls(troubles)
	for _, t := range troubles[:min(len(troubles), maxTroubles)] {
		var hints []string
		if len(t.Fix) > 0 {
			hints = append(hints, "run: "+c.command(t.Fix...))
		}
		c.warn("trouble", fmt.Sprintf("recording failed %s: %s", words.Ago(t.Time), t.Message), hints...)
	}
}

func (c *checkup) checkRoom() {
	if err := disk.CheckReserve(c.store.Dir, 0); err != nil {
		c.stop("disk_full", err.Error())
	}
	size, tight := store.Tight(c.store)
	if !tight {
		return
	}
	var hints []string
	for _, f := range quota.LastHeaviest(c.store) {
		hints = append(hints, fmt.Sprintf("%q takes %s; to stop it, add to .tmignore: %s", f.Name(), words.Size(f.Bytes), f.Ignore))
	}
	c.warn("store_full", fmt.Sprintf("the store takes %s, past the maxStoreSize of %s, so new and changed files over %s are skipped",
		words.Size(size), words.Size(c.store.Settings.MaxStoreSize), words.Size(store.TightFileSize)),
		append(hints, "raise maxStoreSize, or see what takes the room with: "+c.command("du"))...)
}

// checkWritable asks the system rather than trying, so that nothing is written.
func (c *checkup) checkWritable(paths ...string) {
	for _, path := range paths {
		if err := unix.Access(path, unix.W_OK); err != nil && !errors.Is(err, unix.ENOENT) && !c.confined {
			c.stop("unwritable", fmt.Sprintf("cannot write to %s: %v", path, err), "make it writable, or set storeDir to another folder")
			return
		}
	}
}

// NearestExisting returns the folder in which the first part of path would be made.
// The final slash makes the system refuse a file in that place.
func NearestExisting(path string) string {
	for !disk.Exists(path) && filepath.Dir(path) != path {
		path = filepath.Dir(path)
	}
	return path + "/"
}
