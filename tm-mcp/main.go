// Command tm-mcp offers the checkpoints to a model over MCP, and to a person as tm chronos.
package main

import (
	"cmp"
	"errors"
	"os"

	"timemachine/internal/base/disk"
	"timemachine/internal/base/fail"
	"timemachine/internal/engine/settings"
	"timemachine/internal/engine/store"
	"timemachine/internal/session/history"
	"timemachine/internal/session/timeline"
	"timemachine/internal/ui/cli"
)

func main() {
	cli.Main("tm-mcp", &struct {
		cli.Globals
		Mcp     mcpCommand     `cmd:""`
		Chronos chronosCommand `cmd:""`
		Relay   relayCommand   `cmd:"" hidden:"" help:"Pass the plugin's events to the recorder."`
	}{})
}

// firstSession is where checkpoints go in a project that has no session, as tm snap's do.
const firstSession = "shell"

// openStore makes the store only for a command that records. For any other,
// a project with none reads as empty.
func openStore(s settings.Settings, root string, records bool) (*store.Store, error) {
	st, err := store.Open(s, root)
	if !errors.Is(err, store.ErrNone) {
		return st, err
	}
	if !disk.IsFolder(root) {
		return nil, fail.New("the project %s is not a folder", root).Hint("check the path after -C")
	}
	if records {
		return store.Create(s, root)
	}
	return st, nil
}

// chooseSession takes the one that was named, else the host's, else the latest.
// It need not have steps yet.
func chooseSession(env *cli.Env, st *store.Store, host string) (*history.History, error) {
	name := cmp.Or(env.Session, os.Getenv("TM_SESSION"), host)
	h, err := history.Open(st, name)
	if !errors.Is(err, store.ErrNone) && (err != nil || !h.Session.Pulled()) {
		return h, err
	}
	id := cmp.Or(name, firstSession)
	if err := timeline.CheckID(id); err != nil {
		return nil, err
	}
	return &history.History{Store: st, Session: timeline.At(st, id), Guessed: name == ""}, nil
}
