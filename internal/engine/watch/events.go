package watch

import (
	"context"
	"os"
	"path/filepath"
	"time"

	"timemachine/internal/base/version"
	"timemachine/internal/base/wire"
	"timemachine/internal/git/object"
)

// Recorder records an event, or writes nothing and says that it has not taken it. While it runs, the process
// has the event's environment and folder, and a snapshot taken with ctx comes straight from the index in memory.
type Recorder func(ctx context.Context, e Event) (stdout []byte, taken bool)

// Event is a hook's event, whose sender is waiting.
type Event struct {
	wire.Event
	// DB is the store's objects, which stay open from one event to the next.
	DB *object.DB
	// Abandoned reports whether the sender has gone.
	Abandoned func() bool
	// Unanswered reports whether this watcher has yet to answer the event with that id.
	Unanswered func(id string) bool
	// GiveUp lets the sender go on, and ends the process.
	GiveUp func()
}

// serverKey finds, in an event's context, the watcher that is recording it.
type serverKey struct{}

// record answers one event. Events run side by side, under the same locks as processes do.
func (s *server) record(ctx context.Context, c *wire.Conn, question []string) {
	e, err := wire.ParseEvent(question)
	if !isStill(s.program, s.programInfo) {
		s.end()
	}
	// A sender that has outlived an upgrade would start the tm-record beside this program.
	ours := e.Version == version.String() || filepath.Dir(e.Program) == filepath.Dir(s.program)
	if err != nil || ctx.Err() != nil || !ours || e.Access != wire.EventStamp() || !s.setting.enterAs(e.Env, e.Dir) {
		_ = c.Say(sayDeclined) // hanging up says the same
		return
	}
	defer s.setting.leave()
	s.unanswered.Store(e.ID, nil)
	defer s.unanswered.Delete(e.ID)
	// An event is finished even if its sender goes, or the watcher is asked to end.
	ctx = context.WithValue(context.WithoutCancel(ctx), serverKey{}, s)
	s.db.Reopen()
	p := startKeepAlive(c, func() {})
	stdout, taken := s.Record(ctx, Event{
		Event:      e,
		DB:         s.db,
		Abandoned:  func() bool { return !p.beat() },
		Unanswered: func(id string) bool { _, ok := s.unanswered.Load(id); return ok },
		GiveUp: func() {
			_ = p.finish([]string{wire.Recorded, ""})
			os.Exit(1)
		},
	})
	reply := []string{sayDeclined}
	if taken {
		reply = []string{wire.Recorded, string(stdout)}
		s.events.Add(1)
		s.used.Store(new(time.Now()))
	}
	_ = p.finish(reply) // the sender has gone, and nobody sends its event again
}
