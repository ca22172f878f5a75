package watch

import (
	"bufio"
	"context"
	"encoding/json"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"timemachine/internal/base/version"
)

// handle answers one connection. A failure needs no handling: the caller scans.
func (s *server) handle(ctx context.Context, c *connection) {
	defer c.Close()
	_ = c.SetReadDeadline(time.Now().Add(patience))
	question, err := receive(bufio.NewReader(c))
	if err != nil {
		return
	}
	if question[0] == askState {
		state := *s.state.Load()
		state.Version = version.String()
		data, _ := json.Marshal(state)
		_ = send(c, sayState, string(data))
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
	if err == nil {
		err = r.adoptEnvironment()
	}
	if err != nil {
		return s.decline(err.Error())
	}
	if r.Root != s.root || r.view != fileAccessStamp() {
		return s.decline("it runs with other mounts or groups than its caller")
	}
	r.Progress = progress
	result, err := s.tracker.take(ctx, r.Options)
	s.used, s.rested = time.Now(), false
	if err != nil {
		return s.decline(err.Error())
	}
	s.declined = 0
	s.publishState()
	return encodeResult(result)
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
	to          *connection
	done, total atomic.Int64

	mu    sync.Mutex
	timer *time.Timer // nil once finished
}

// startKeepAlive calls abandoned if the caller goes, and with it the store's lock.
func startKeepAlive(to *connection, abandoned func()) *keepAlive {
	p := &keepAlive{to: to}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.timer = time.AfterFunc(heartbeat, func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		if p.timer == nil {
			return
		}
		if p.say(sayWorking, strconv.FormatInt(p.done.Load(), 10), strconv.FormatInt(p.total.Load(), 10)) != nil {
			abandoned()
			return
		}
		p.timer.Reset(heartbeat)
	})
	return p
}

func (p *keepAlive) progress(done, total int) {
	p.done.Store(int64(done))
	p.total.Store(int64(total))
}

func (p *keepAlive) finish(reply []string) error {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.timer.Stop()
	p.timer = nil
	return p.say(reply...)
}

func (p *keepAlive) say(fields ...string) error {
	if err := p.to.SetWriteDeadline(time.Now().Add(patience)); err != nil {
		return err
	}
	return send(p.to, fields...)
}
