// Package watch is the watcher, a process that keeps a project's index in memory,
// and takes snapshots and records events on request. It only saves time:
// whoever gets nothing from it does the work itself.
package watch

import (
	"context"
	"errors"
	"fmt"

	"timemachine/internal/base/wire"
	"timemachine/internal/engine/scan"
	"timemachine/internal/engine/store"
)

// The watcher's files in the store's cache folder.
const (
	socketName  = wire.SocketName
	lockName    = "watch.lock"
	failureName = "watch.failed"
)

// ErrAbsent means that no watcher is running, or none any longer.
var ErrAbsent = errors.New("no watcher is running")

// Take has the watcher snapshot the project. The caller holds the store's lock.
// A watcher that stays silent is killed, so that only one call waits for it.
func Take(ctx context.Context, st *store.Store, o scan.Options) (scan.Result, error) {
	if s, ok := ctx.Value(serverKey{}).(*server); ok && s.StoreDir == st.Dir {
		return s.takeHere(ctx, o)
	}
	c, err := connect(st)
	if err != nil {
		return scan.Result{}, err
	}
	defer c.Close()
	reply, err := ask(ctx, c, encodeRequest(o), o.Progress)
	switch {
	case ctx.Err() != nil && err != nil:
		return scan.Result{}, context.Cause(ctx)
	case err != nil:
		c.KillIfSilent(err)
		return scan.Result{}, fmt.Errorf("%w: %w", ErrAbsent, err)
	case reply[0] == sayTaken:
		if o.Progress != nil {
			o.Progress(0, 0) // heartbeats do not tell of the last file
		}
		return decodeResult(reply)
	case reply[0] == sayGone:
		return scan.Result{}, ErrAbsent
	}
	return scan.Result{}, fmt.Errorf("the watcher took no snapshot: %q", reply[1:])
}

func connect(st *store.Store) (*wire.Conn, error) {
	c, err := wire.Dial(st.Path("cache"))
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrAbsent, err)
	}
	return c, nil
}

func ask(ctx context.Context, c *wire.Conn, question []string, progress func(done, total int)) ([]string, error) {
	defer context.AfterFunc(ctx, func() { c.Close() })()
	return c.Ask(question, progress)
}
