package watch

import (
	"context"
	"encoding/json"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"timemachine/internal/base/version"
	"timemachine/internal/base/wire"
	"timemachine/internal/engine/scan"
)

// handle answers one connection. A failure needs no handling: the caller scans.
func (s *server) handle(ctx context.Context, c *wire.Conn) {
	defer c.Close()
	question, err := c.Hear(nil)
	if err != nil {
		return
	}
	if question[0] == wire.AskRecord {
		s.record(ctx, c, question)
		return
	}
	if question[0] == askState {
		state := *s.state.Load()
		state.Version, state.Events = version.String(), int(s.events.Load())
		data, _ := json.Marshal(state)
		_ = c.Say(sayState, string(data))
		return
	}
	// No heartbeat is sent while waiting here, so a watcher that is stuck gets replaced.
	s.mu.Lock()
	defer s.mu.Unlock()
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	p := startKeepAlive(c, cancel)
	if p.finish(s.answer(ctx, question, p.progress)) != nil {
		// The store's lock went with the caller, so a clean-up may have pruned what the index names.
		s.tracker.forget()
		s.publishState()
	}
}

func (s *server) answer(ctx context.Context, question []string, progress func(done, total int)) []string {
	outdated := len(question) < 2 || question[1] != version.String() || !isStill(s.program, s.programInfo)
	if s.retired || question[0] != askTake || outdated {
		s.retire()
		return []string{sayGone}
	}
	r, err := decodeRequest(question)
	if err != nil {
		return s.decline(err.Error())
	}
	if r.Root != s.root || r.view != wire.AccessStamp() {
		return s.decline("it runs with other mounts or groups than its caller")
	}
	if !s.setting.enterWithRules(r.env) {
		return []string{sayDeclined, "it is busy in another environment"}
	}
	defer s.setting.leave()
	r.Progress = progress
	result, err := s.take(ctx, r.Options)
	if err != nil {
		return []string{sayDeclined, err.Error()}
	}
	return encodeResult(result)
}

// takeHere is the snapshot for an event that this process is recording.
func (s *server) takeHere(ctx context.Context, o scan.Options) (scan.Result, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.retired || o.Root != s.root {
		return scan.Result{}, ErrAbsent
	}
	return s.take(ctx, o)
}

// take needs mu.
func (s *server) take(ctx context.Context, o scan.Options) (scan.Result, error) {
	result, err := s.tracker.take(ctx, o)
	s.used.Store(new(time.Now()))
	if err != nil {
		s.decline(err.Error())
		return result, err
	}
	s.declined = 0
	s.publishState()
	return result, nil
}

// decline makes way if it keeps happening. The cause may be a sandbox or a limit
// that this process inherited, and that one started by the present caller would not.
func (s *server) decline(why string) []string {
	s.declined, s.whyDeclined = s.declined+1, why
	s.publishState()
	if s.declined >= maxDeclined {
		s.retire()
	}
	return []string{sayDeclined, why}
}

// keepAlive tells a caller that its request is being worked on.
type keepAlive struct {
	to          *wire.Conn
	done, total atomic.Int64

	mu    sync.Mutex
	timer *time.Timer // nil once finished
}

// startKeepAlive calls abandoned if the caller goes, and with it the store's lock.
func startKeepAlive(to *wire.Conn, abandoned func()) *keepAlive {
	p := &keepAlive{to: to}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.timer = time.AfterFunc(wire.Heartbeat, func() {
		if !p.beat() {
			abandoned()
		}
	})
	return p
}

// beat is false if the caller has gone.
func (p *keepAlive) beat() bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.timer == nil {
		return true
	}
	if p.to.Say(wire.Working, strconv.FormatInt(p.done.Load(), 10), strconv.FormatInt(p.total.Load(), 10)) != nil {
		return false
	}
	p.timer.Reset(wire.Heartbeat)
	return true
}

func (p *keepAlive) progress(done, total int) {
	p.done.Store(int64(done))
	p.total.Store(int64(total))
}

func (p *keepAlive) finish(reply []string) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.timer == nil {
		return nil
	}
	p.timer.Stop()
	p.timer = nil
	return p.to.Say(reply...)
}
