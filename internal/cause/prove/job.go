package prove

import (
	"context"
	"errors"
	"os"
	"strconv"
	"strings"
	"time"

	"timemachine/internal/base/disk"
	"timemachine/internal/engine/store"
)

// ErrRunning means that another proof holds the job.
var ErrRunning = errors.New("a proof is already running in this project")

// Job is a project's one proof at a time, as other processes see it: a few files in the store's cache.
type Job struct{ lock, stop, progress, output, status string }

// JobOf names a project's job.
func JobOf(st *store.Store) Job {
	file := func(kind string) string { return st.CacheFile("proof." + kind) }
	return Job{st.ProofLock(), file("stop"), file("progress"), file("output"), file("status")}
}

// pollInterval is how soon a running proof notices a request to stop.
const pollInterval = 100 * time.Millisecond

// Claim takes the job until the file is closed, and clears what the last proof left.
func (j Job) Claim() (*os.File, error) {
	// Another process may hold the lock for an instant, to see whether it is held.
	ctx, cancel := context.WithTimeout(context.Background(), pollInterval)
	defer cancel()
	lock, err := disk.Lock(ctx, j.lock)
	if errors.Is(err, disk.ErrBusy) {
		return nil, ErrRunning
	} else if err == nil {
		j.clear()
	}
	return lock, err
}

func (j Job) clear() {
	for _, name := range []string{j.stop, j.progress, j.output, j.status} {
		_ = os.Remove(name) // most do not exist
	}
}

// Running reports whether a proof holds the job.
func (j Job) Running() bool { return disk.Locked(j.lock) }

// Stop asks the running proof to end, and waits until it has or ctx does. Unlike
// a signal, a file cannot reach a process that has merely taken over the id.
func (j Job) Stop(ctx context.Context) error {
	if err := disk.Publish(j.stop, nil); err != nil {
		return err
	}
	lock, err := disk.Lock(ctx, j.lock)
	if err != nil {
		return err
	}
	j.clear()
	return lock.Close()
}

// Stoppable returns a context that Stop ends.
func (j Job) Stoppable(ctx context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(ctx)
	go func() {
		for ctx.Err() == nil && !disk.Exists(j.stop) {
			time.Sleep(pollInterval)
		}
		cancel()
	}()
	return ctx, cancel
}

// Note adds a line of progress. Losing one does no harm.
func (j Job) Note(line string) { _, _ = disk.AppendLine(j.progress, []byte(line)) }

// Progress returns the lines so far.
func (j Job) Progress() []string {
	data, _ := os.ReadFile(j.progress) // there may be none yet
	return strings.FieldsFunc(string(data), func(r rune) bool { return r == '\n' })
}

// CreateOutput opens the file to which a detached proof prints.
func (j Job) CreateOutput() (*os.File, error) {
	return os.OpenFile(j.output, os.O_WRONLY|os.O_CREATE|os.O_TRUNC|os.O_APPEND, disk.FilePerm)
}

// Finish keeps a detached proof's exit status.
func (j Job) Finish(status int) error { return disk.Publish(j.status, []byte(strconv.Itoa(status))) }

// Result is what a detached proof left.
type Result struct {
	Output string
	Status int
	Time   time.Time
	// Finished is false if it was killed.
	Finished bool
}

// Collect returns, once, the result of a detached proof that has ended; nil if there is none.
func (j Job) Collect() *Result {
	info, statErr := os.Stat(j.output)
	output, err := os.ReadFile(j.output)
	if statErr != nil || err != nil {
		return nil
	}
	text, _ := os.ReadFile(j.status) // without it there is no number
	status, err := strconv.Atoi(string(text))
	j.clear()
	return &Result{Output: string(output), Status: status, Time: info.ModTime(), Finished: err == nil}
}
