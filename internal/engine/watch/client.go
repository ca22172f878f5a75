// Package watch is the watcher, a process that keeps a project's index in memory
// and takes snapshots on request, and the way to reach it. It only saves time:
// whoever gets no snapshot from it scans instead.
package watch

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"
	"syscall"
	"time"

	"timemachine/internal/engine/scan"
	"timemachine/internal/engine/store"
)

// The watcher's files in the store's cache folder.
const (
	socketName  = "watch.sock"
	lockName    = "watch.lock"
	failureName = "watch.failed"
)

// A watcher at work speaks at every heartbeat; patience is how long a silence may last.
const (
	heartbeat = 100 * time.Millisecond
	patience  = time.Second
)

// ErrAbsent means that no watcher is running, or none any longer.
var ErrAbsent = errors.New("no watcher is running")

// Take has the watcher snapshot the project. The caller holds the store's lock.
// A watcher that stays silent is killed, so that only one call waits for it.
func Take(ctx context.Context, st *store.Store, o scan.Options) (scan.Result, error) {
	c, err := connect(st)
	if err != nil {
		return scan.Result{}, err
	}
	defer c.Close()
	reply, err := c.ask(ctx, encodeRequest(o), o.Progress)
	switch {
	case ctx.Err() != nil && err != nil:
		return scan.Result{}, context.Cause(ctx)
	case err != nil:
		c.killIfSilent(err)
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

// connection is one request and its answer.
type connection struct {
	*os.File
	pid int // of the other end; 0 if it is in another PID namespace
}

func connect(st *store.Store) (*connection, error) {
	c, err := dial(st.Path("cache"))
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrAbsent, err)
	}
	return c, nil
}

// ask returns the first message that is not a heartbeat.
func (c *connection) ask(ctx context.Context, question []string, progress func(done, total int)) ([]string, error) {
	defer context.AfterFunc(ctx, func() { c.Close() })()
	if err := errors.Join(c.SetDeadline(time.Now().Add(patience)), send(c, question...)); err != nil {
		return nil, err
	}
	for in := bufio.NewReader(c); ; {
		reply, err := receive(in)
		if err != nil || reply[0] != sayWorking {
			return reply, err
		}
		if len(reply) == 3 && progress != nil {
			done, _ := strconv.Atoi(reply[1])
			if total, _ := strconv.Atoi(reply[2]); total > 0 {
				progress(done, total)
			}
		}
		if err := c.SetDeadline(time.Now().Add(patience)); err != nil {
			return nil, err
		}
	}
}

// killIfSilent cannot hit a stranger: a watcher that had died would have hung up.
func (c *connection) killIfSilent(cause error) {
	if errors.Is(cause, os.ErrDeadlineExceeded) && c.pid > 0 {
		_ = syscall.Kill(c.pid, syscall.SIGKILL) // if it lives on, the next call waits for it too
	}
}
