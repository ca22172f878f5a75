package watch

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"timemachine/internal/base/disk"
	"timemachine/internal/base/program"
	"timemachine/internal/base/wire"
	"timemachine/internal/base/words"
	"timemachine/internal/engine/store"
)

const (
	programName = "tm-watch"
	// failureLife is how long after a failed start no other is tried unasked.
	failureLife = 5 * time.Minute
	settleTime  = 5 * time.Second
)

// The ways in which a snapshot finds what has changed.
const (
	ByWatch = "watch"
	ByScan  = "scan"
)

// State says how the next snapshot will find what has changed.
type State struct {
	Method string `json:"method"`
	// Source is who reports the changes, when they are watched.
	Source string `json:"source,omitempty"`
	// Reason says why it scans, in whole or in part.
	Reason  string `json:"reason,omitempty"`
	Running bool   `json:"running"`

	PID       int    `json:"pid,omitempty"`
	Version   string `json:"version,omitempty"`
	Folders   int    `json:"folders,omitempty"` // that are watched
	Snapshots int    `json:"snapshots,omitempty"`
	Overflows int    `json:"overflows,omitempty"`
	Events    int    `json:"events,omitempty"` // that it has recorded itself
}

// String describes the state in a line.
func (s State) String() string {
	text := "scanning"
	if s.Method == ByWatch && s.Folders == 0 {
		text = fmt.Sprintf("watching from the next snapshot on (process %d)", s.PID)
	} else if s.Source == FromWatchman {
		text = fmt.Sprintf("watching %s with Watchman (process %d)", words.Count(s.Folders, "folder"), s.PID)
	} else if s.Method == ByWatch {
		text = fmt.Sprintf("watching %s (process %d)", words.Count(s.Folders, "folder"), s.PID)
	}
	if s.Reason != "" {
		text += ": " + s.Reason
	}
	return text
}

// Barred says why the project may have no watcher, or returns "".
func Barred(st *store.Store) string {
	switch {
	case st.Off != "":
		return "snapshots are off"
	case !st.Settings.Watch:
		return "the watch setting is off"
	}
	for _, name := range ruleVariables {
		// The watcher would look for it from another folder, and so follow other rules.
		if value := os.Getenv(name); name != "PATH" && name != "GIT_CONFIG_NOSYSTEM" && value != "" && !filepath.IsAbs(value) {
			return name + " is a relative path"
		}
	}
	return ""
}

// Ask returns the state of the project's watcher. It starts and writes nothing.
func Ask(ctx context.Context, st *store.Store) State {
	state := State{Method: ByScan}
	if c, err := connect(st); err == nil {
		defer c.Close()
		reply, err := ask(ctx, c, []string{askState}, nil)
		if err != nil || len(reply) != 2 || json.Unmarshal([]byte(reply[1]), &state) != nil {
			state = State{Method: ByScan, Reason: "the watcher does not answer; the next recorded call replaces it"}
		}
		state.Running, state.PID = true, c.PID
	} else if failure := recentFailure(st); failure != "" {
		state.Reason = "the watcher could not start: " + failure
	} else if _, err := program.Sibling(programName); err != nil {
		state.Reason = programName + " is not installed"
	} else {
		state.Reason = "no watcher is running; the next recorded change starts one"
	}
	if why := Barred(st); why != "" {
		state.Method, state.Reason = ByScan, why
	}
	return state
}

// Runs reports whether a watcher runs, or is starting, with its socket in dir.
func Runs(dir string) bool { return disk.Locked(filepath.Join(dir, lockName)) }

// Summon starts a watcher unless there is one or can be none, and does not wait for it.
func Summon(st *store.Store) {
	if Barred(st) != "" || recentFailure(st) != "" {
		return
	}
	if c, err := connect(st); err == nil {
		c.Close()
		return
	}
	now, cancel := context.WithCancel(context.Background())
	cancel()
	_ = spawn(now, st) // Ask gives the reason, and the scan does the work
}

// Start starts a watcher if there is none, and waits until it answers.
func Start(ctx context.Context, st *store.Store) error {
	if Ask(ctx, st).Running {
		return nil
	}
	_ = os.Remove(st.Path("cache", failureName)) // there is none as a rule
	brief, cancel := context.WithTimeout(ctx, lockWait)
	defer cancel()
	if err := spawn(brief, st); err != nil && !errors.Is(err, disk.ErrBusy) {
		return err
	}
	await(ctx, func() bool { return Ask(ctx, st).Running || recentFailure(st) != "" })
	if state := Ask(ctx, st); !state.Running {
		return errors.New(state.Reason)
	}
	return nil
}

// Stop ends the watcher, and reports whether there was one.
func Stop(ctx context.Context, st *store.Store) (bool, error) {
	var c *wire.Conn
	var err error
	await(ctx, func() bool { // one that is starting has the lock, but no socket yet
		c, err = connect(st)
		return err == nil || !disk.Locked(st.Path("cache", lockName))
	})
	if err != nil {
		return false, nil //nolint:nilerr // there is none
	}
	defer c.Close()
	_, err = ask(ctx, c, []string{askStop}, nil)
	c.KillIfSilent(err)
	if !await(ctx, func() bool { return !disk.Locked(st.Path("cache", lockName)) }) {
		return true, fmt.Errorf("the watcher, process %d, does not end", c.PID)
	}
	return true, nil
}

func await(ctx context.Context, done func() bool) bool {
	for deadline := time.Now().Add(settleTime); !done(); time.Sleep(2 * time.Millisecond) {
		if ctx.Err() != nil || time.Now().After(deadline) {
			return false
		}
	}
	return true
}

// spawn detaches the watcher from the caller's terminal, streams and folder.
// It hands over the lock as stdin, so that no second one is started meanwhile,
// to take the place of the first when that is stopped. ctx bounds the wait for it.
func spawn(ctx context.Context, st *store.Store) error {
	path, err := program.Sibling(programName)
	if err != nil {
		return err
	}
	lock, err := disk.Lock(ctx, st.CacheFile(lockName))
	if err != nil {
		return err
	}
	defer lock.Close()
	cmd := exec.Command(path, "serve", st.Dir)
	cmd.Stdin = lock
	_, err = program.Detach(cmd)
	return err
}

func recentFailure(st *store.Store) string {
	name := st.Path("cache", failureName)
	if info, err := os.Stat(name); err != nil || time.Since(info.ModTime()).Abs() > failureLife {
		return ""
	}
	reason, _ := os.ReadFile(name)
	return string(reason)
}
