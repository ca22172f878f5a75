// Command tm-watch is the optional file watcher, which makes a snapshot cost
// only what has changed. It also records the events that tm-hook and tm-mcp pass to it.
package main

import (
	"context"
	"os/signal"
	"runtime"
	"runtime/debug"
	"syscall"
	"time"

	"timemachine/internal/base/fail"
	"timemachine/internal/base/program"
	"timemachine/internal/base/words"
	"timemachine/internal/engine/capture"
	"timemachine/internal/engine/store"
	"timemachine/internal/engine/watch"
	"timemachine/internal/ui/cli"
)

const (
	// gcPercent trades a little time in a full scan for a heap near the index's own size.
	gcPercent = 40
	// ballastSize is never touched, and so takes no memory. It counts towards the heap,
	// which in a small project would otherwise be collected at every other event.
	ballastSize = 16 << 20
)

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
	program.CloseInherited()
	debug.SetGCPercent(gcPercent)
	defer runtime.KeepAlive(make([]byte, ballastSize))
	ctx, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP)
	defer stop()
	return watch.Serve(ctx, watch.Config{StoreDir: c.Store, CacheName: capture.IndexName, Idle: c.Idle, MaxWatches: c.MaxWatches, Record: recorder(c.Store)})
}

type watchCommand struct {
	Stop bool `help:"End the watcher. The next recorded change starts another, unless the watch setting is off."`
}

func (*watchCommand) Help() string {
	return `Recording starts the watcher by itself, and is right without it.

Examples:
	tm watch                        start it, and say how it is doing
	tm watch --stop                 end it
	tm status --json | jq .watcher  ask without starting one`
}

func (c *watchCommand) Run(env *cli.Env) error {
	ctx := context.Background()
	if c.Stop {
		return stop(ctx, env)
	}
	st, err := env.OpenStore()
	if err != nil {
		return err
	}
	if why := watch.Barred(st); why != "" {
		return fail.New("no watcher was started: %s", why).Hint("see how the project is recorded with: %s", env.Command("status"))
	}
	if err := start(ctx, st); err != nil {
		return fail.New("cannot watch %s: %w", st.Root, err).Hint("snapshots scan instead; check them with: %s", env.Command("status"))
	}
	state := watch.Ask(ctx, st)
	if env.JSON {
		return env.PrintJSON(state)
	}
	env.Printf("%s: %s\n", words.Escape(st.Root), words.Escape(state.String()))
	return nil
}

// start ends with a snapshot, since that is what sets the watches.
func start(ctx context.Context, st *store.Store) error {
	lock, err := capture.Lock(ctx, st)
	if err != nil {
		return err
	}
	defer lock.Close()
	// The first round fills a cold cache, or clears away a watcher that is stuck or of another version.
	for range 2 {
		if err := watch.Start(ctx, st); err != nil {
			return err
		}
		if _, err := capture.Take(ctx, st, capture.Options{}); err != nil {
			return err
		}
	}
	return nil
}

func stop(ctx context.Context, env *cli.Env) error {
	st := store.At(env.Project())
	stopped, err := watch.Stop(ctx, st)
	switch {
	case err != nil:
		return err
	case env.JSON:
		return env.PrintJSON(map[string]bool{"stopped": stopped})
	case stopped:
		env.Printf("Stopped the watcher of %s.\n", words.Escape(st.Root))
	default:
		env.Printf("No watcher is running for %s.\n", words.Escape(st.Root))
	}
	return nil
}
