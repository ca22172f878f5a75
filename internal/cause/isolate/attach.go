package isolate

import (
	"context"
	"encoding/gob"
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"syscall"
	"time"

	"github.com/creack/pty"
	"golang.org/x/term"
)

// attachment joins a command to our own streams and signals.
type attachment struct {
	signals chan os.Signal
	// outer and inner are the ends of the command's own terminal, if we are on one. Ours
	// cannot serve, since the helper must live in another session to outlast us.
	outer, inner *os.File
	saved        *term.State
	drained      chan struct{}
}

// attach prepares the helper's command. The attachment must be closed.
func attach(helper *exec.Cmd) (*attachment, error) {
	a := &attachment{signals: make(chan os.Signal, 8), drained: make(chan struct{})}
	helper.Stdin, helper.Stdout, helper.Stderr = os.Stdin, os.Stdout, os.Stderr
	if isTerminal(os.Stdin) && isTerminal(os.Stdout) {
		if err := a.openTerminal(); err != nil {
			return nil, fmt.Errorf("cannot give the command a terminal: %w", err)
		}
		helper.Stdin, helper.Stdout, helper.SysProcAttr.Setctty = a.inner, a.inner, true
		if isTerminal(os.Stderr) {
			helper.Stderr = a.inner
		}
	}
	signal.Notify(a.signals, syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT, syscall.SIGUSR1, syscall.SIGUSR2, syscall.SIGWINCH)
	return a, nil
}

func isTerminal(f *os.File) bool { return term.IsTerminal(int(f.Fd())) }

func (a *attachment) openTerminal() (err error) {
	if a.outer, a.inner, err = pty.Open(); err != nil {
		return err
	}
	if a.saved, err = term.MakeRaw(int(os.Stdin.Fd())); err != nil {
		a.outer.Close()
		a.inner.Close()
		return err
	}
	_ = term.Restore(int(a.inner.Fd()), a.saved) // else it has the usual keys
	_ = pty.InheritSize(os.Stdin, a.outer)       // or no size, as ours
	go func() { _, _ = io.Copy(a.outer, os.Stdin) }()
	go func() {
		_, _ = io.Copy(os.Stdout, a.outer) // fails once the inner end is closed
		close(a.drained)
	}()
	return nil
}

// relay passes signals on until ctx ends. A command that outlasts a second
// Ctrl-C, or a request to end by endWait, is killed.
func (a *attachment) relay(ctx context.Context, orders *gob.Encoder, kill func()) {
	interrupted := false
	for {
		select {
		case <-ctx.Done():
			return
		case sig := <-a.signals:
			switch {
			case sig == syscall.SIGWINCH && a.outer != nil:
				_ = pty.InheritSize(os.Stdin, a.outer) // which signals the command
				continue
			case sig == syscall.SIGINT && interrupted:
				kill()
			case sig == syscall.SIGINT:
				interrupted = true
			case sig == syscall.SIGTERM, sig == syscall.SIGHUP:
				time.AfterFunc(endWait, kill)
			}
			_ = orders.Encode(sig) // the helper may have just ended
		}
	}
}

func (a *attachment) close() {
	signal.Stop(a.signals)
	if a.outer == nil {
		return
	}
	a.inner.Close()
	select {
	case <-a.drained:
	case <-time.After(endWait):
	}
	_ = term.Restore(int(os.Stdin.Fd()), a.saved) // it may have hung up
	a.outer.Close()
}
