// Package relay has an event recorded exactly once: by the project's watcher if that
// is at hand, and else by tm-record. It does not read the event, and imports little, so that it starts quickly.
package relay

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"

	"timemachine/internal/base/program"
	"timemachine/internal/base/version"
	"timemachine/internal/base/wire"
)

// IDVariable holds an event's id, by which a second attempt finds what the first had recorded.
// A caller that may send an event again sets it in Env, to a value of that event alone.
const IDVariable = "TM_EVENT_ID"

// Event is what a hook's process is started with.
type Event struct {
	Args, Env []string
	// Dir is "" for this process's own folder.
	Dir     string
	Payload io.Reader
}

// Send returns the hook's output once the event is recorded, snapshot included.
// An error means that tm-record was needed, and did not run to its end.
func Send(e Event) (stdout []byte, err error) {
	id := cmp.Or(getenv(e.Env, IDVariable), strconv.FormatUint(rand.Uint64(), 36))
	// The watcher runs events side by side only if their environments are equal.
	e.Env = slices.DeleteFunc(slices.Clone(e.Env), func(entry string) bool { return strings.HasPrefix(entry, IDVariable+"=") })
	// A larger payload gets a process, whose memory is returned when it ends.
	start, err := io.ReadAll(io.LimitReader(e.Payload, wire.MaxField+1))
	if err == nil && len(start) <= wire.MaxField {
		if stdout, ok := toWatcher(e, id, start); ok {
			return stdout, nil
		}
	}
	e.Payload = io.MultiReader(bytes.NewReader(start), e.Payload)
	return toProcess(e, id)
}

// toWatcher returns false only once the watcher can write no more of the event.
func toWatcher(e Event, id string, payload []byte) (stdout []byte, recorded bool) {
	dir := folder(e.Dir)
	link := linkFor(e.Env, dir)
	if link == "" {
		return nil, false
	}
	c, err := wire.Dial(link)
	if err != nil {
		return nil, false
	}
	defer c.Close()
	if c.PID == 0 {
		return nil, false // it could not be killed, and so might wake up and record the event again
	}
	self, _ := os.Executable()
	reply, err := c.Ask(wire.Event{
		Version: version.String(), Program: self, Access: wire.EventStamp(),
		ID: id, Dir: dir, Payload: string(payload), Args: e.Args, Env: e.Env,
	}.Fields(), nil)
	if c.KillIfSilent(err) {
		reply, err = c.Hear(nil) // it hangs up as it dies, and may have answered just before
	}
	if err != nil || len(reply) != 2 || reply[0] != wire.Recorded {
		return nil, false
	}
	return []byte(reply[1]), true
}

func toProcess(e Event, id string) ([]byte, error) {
	recorder, err := program.Sibling("tm-record")
	if err != nil {
		return nil, fmt.Errorf("find tm-record: %w", err)
	}
	var stdout bytes.Buffer
	cmd := exec.Command(recorder, e.Args...)
	cmd.Env = append(e.Env, IDVariable+"="+id)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = e.Payload, &stdout, os.Stderr
	if _, err := os.Stat(e.Dir); err == nil { // a call can delete its own folder
		cmd.Dir = e.Dir
	}
	if err := cmd.Run(); err != nil {
		return nil, fmt.Errorf("run tm-record: %w", err)
	}
	return stdout.Bytes(), nil
}

// folder is "" if this process's own has been deleted.
func folder(dir string) string {
	if dir == "" {
		dir, _ = os.Getwd()
	}
	return dir
}
