package cli

import (
	"fmt"
	"io"
	"os"
	"time"
)

const (
	progressDelay    = 500 * time.Millisecond
	progressInterval = 100 * time.Millisecond
	eraseLine        = "\r\x1b[K"
)

// progress is a line on the terminal that counts files once reading them has taken a while.
type progress struct {
	to    io.Writer
	now   func() time.Time
	next  time.Time // zero between snapshots
	shown bool
	doing string
}

func (e *Env) newProgress() func(done, total int) { return e.Progress("reading") }

// Progress counts the files that something is done to. It is nil unless a person is watching stderr.
func (e *Env) Progress(doing string) func(done, total int) {
	if !isTerminal(os.Stderr) || os.Getenv("TERM") == "dumb" {
		return nil
	}
	e.progress = &progress{to: e.Err, now: time.Now, doing: doing}
	return e.progress.update
}

func (p *progress) update(done, total int) {
	switch now := p.now(); {
	case done >= total:
		p.erase()
	case p.next.IsZero():
		p.next = now.Add(progressDelay)
	case now.After(p.next):
		p.next, p.shown = now.Add(progressInterval), true
		_, _ = fmt.Fprintf(p.to, "%stm: %s files, %d of %d (%d%%)", eraseLine, p.doing, done, total, 100*done/total)
	}
}

func (p *progress) erase() {
	if p.shown {
		_, _ = io.WriteString(p.to, eraseLine)
	}
	p.next, p.shown = time.Time{}, false
}
