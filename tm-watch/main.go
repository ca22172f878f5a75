// Command tm-watch is the optional file watcher, which makes a snapshot cost
// only what has changed.
package main

import (
	"context"
	"os/signal"
	"runtime/debug"
	"syscall"
	"time"

	"timemachine/internal/base/disk"
	"timemachine/internal/engine/capture"
	"timemachine/internal/engine/watch"
	"timemachine/internal/ui/cli"
)

// gcPercent trades a little time in a full scan for a heap near the index's own size.
const gcPercent = 40

func main() {
	cli.Main("tm-watch", &struct {
		cli.Globals
		Watch watchCommand `cmd:""`
		Serve serveCommand `cmd:"" hidden:"" help:"Be the watcher."`
	}{})
}

type serveCommand struct {
	Store      string        `arg:"" help:"The project's folder in the store."`
	Idle       time.Duration `help:"End after this long without a request."`
	MaxWatches int           `help:"Scan rather than watch more folders than this."`
}

func (c *serveCommand) Run(*cli.Env) error {
	disk.CloseInherited()
	debug.SetGCPercent(gcPercent)
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP)
	defer stop()
	return watch.Serve(ctx, watch.Config{StoreDir: c.Store, CacheName: capture.IndexName, Idle: c.Idle, MaxWatches: c.MaxWatches})
}
