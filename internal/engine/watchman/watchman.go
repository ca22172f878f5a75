// Package watchman learns from Watchman which of a project's files have changed.
//
// It runs a Watchman of its own. The user's would write a cookie into the
// project or its .git for every answer, would obey the project's .watchmanconfig,
// and could not be relieved of a watch without robbing its other clients.
package watchman

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"timemachine/internal/base/disk"
	"timemachine/internal/base/vcs"
)

const (
	// crawlTime is how long Watchman may take to read the project at first, and answerTime to answer after that.
	crawlTime  = 5 * time.Minute
	answerTime = time.Second
	// maxStrays bounds the reports from folders that were made beside the project after the start.
	maxStrays = 10_000
)

// Find returns the path of the watchman program.
func Find() (string, error) { return exec.LookPath("watchman") }

// Watch is a running watch of one project.
type Watch struct {
	layout
	daemon  *daemon
	clock   string
	warning string
	strays  int
}

// Changes is what has changed since the last question.
type Changes struct {
	// Lost says that anything may have.
	Lost bool
	// Paths are from the project's root.
	Paths []string
}

// Start runs program, and returns once it has read the project. It makes the folder for cookies anew.
func Start(ctx context.Context, program, project, cookies string) (*Watch, error) {
	if err := errors.Join(os.RemoveAll(cookies), os.Mkdir(cookies, disk.FolderPerm)); err != nil {
		return nil, err
	}
	l, err := newLayout(project, cookies)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, crawlTime)
	defer cancel()
	w := &Watch{layout: l, clock: "c:0:0"} // a clock of no process
	if w.daemon, err = startDaemon(ctx, program, l); err != nil {
		return nil, err
	}
	if _, err = w.daemon.ask(ctx, "watch", l.root); err == nil {
		_, err = w.query(ctx, crawlTime)
	}
	if err != nil {
		w.Close()
		return nil, err
	}
	return w, nil
}

// Changes covers every change made before the call: Watchman answers only when
// the report of a new cookie has reached it. After an error, close the Watch.
func (w *Watch) Changes(ctx context.Context) (Changes, error) {
	if w.strays > maxStrays {
		return Changes{}, errors.New("it was following a new folder outside the project")
	}
	ctx, cancel := context.WithTimeout(ctx, answerTime)
	defer cancel()
	return w.query(ctx, answerTime)
}

func (w *Watch) query(ctx context.Context, wait time.Duration) (Changes, error) {
	reply, err := w.daemon.ask(ctx, "query", w.root, object{
		"since": w.clock, "fields": array{"name"}, "empty_on_fresh_instance": true, "sync_timeout": int(wait.Milliseconds()),
	})
	if err != nil {
		return Changes{}, err
	}
	clock, hasClock := reply["clock"].(string)
	names, hasNames := reply["files"].(array)
	if !hasClock || !hasNames {
		return Changes{}, errGarbled
	}
	// The warning counts the times that Watchman lost reports and read the tree again.
	warning, _ := reply["warning"].(string)
	changes := Changes{Lost: reply["is_fresh_instance"] == true || warning != w.warning}
	w.clock, w.warning = clock, warning
	changes.Paths = []string{vcs.Git} // it is ignored, so it may come or go unreported
	for _, item := range names {
		name, _ := item.(string)
		if path, inside := w.inProject(name); inside {
			changes.Paths = append(changes.Paths, path)
		} else if !w.way[filepath.Dir(name)] {
			w.strays++
		}
	}
	return changes, nil
}

// Close ends Watchman, and with it all its watches.
func (w *Watch) Close() { w.daemon.close() }
