package wire

import (
	"bufio"
	"errors"
	"os"
	"strconv"
	"syscall"
	"time"
)

// A watcher at work speaks at every Heartbeat; Patience is how long a silence may last.
const (
	Heartbeat = 100 * time.Millisecond
	Patience  = time.Second
)

// Conn is one request and its answer.
type Conn struct {
	*os.File
	// PID is the other end's; 0 if it is in another PID namespace.
	PID int
	in  *bufio.Reader
}

// Say sends a message.
func (c *Conn) Say(fields ...string) error {
	if err := c.SetWriteDeadline(time.Now().Add(Patience)); err != nil {
		return err
	}
	return Send(c, fields...)
}

// Hear returns the next message that is not a heartbeat. progress may be nil.
func (c *Conn) Hear(progress func(done, total int)) ([]string, error) {
	for {
		if err := c.SetReadDeadline(time.Now().Add(Patience)); err != nil {
			return nil, err
		}
		message, err := Receive(c.in)
		if err != nil || message[0] != Working {
			return message, err
		}
		if len(message) == 3 && progress != nil {
			done, _ := strconv.Atoi(message[1])
			if total, _ := strconv.Atoi(message[2]); total > 0 {
				progress(done, total)
			}
		}
	}
}

// Ask is Say and then Hear.
func (c *Conn) Ask(question []string, progress func(done, total int)) ([]string, error) {
	if err := c.Say(question...); err != nil {
		return nil, err
	}
	return c.Hear(progress)
}

// KillIfSilent ends the other process if cause says that it did not answer.
// It cannot hit a stranger: a process that had died would have hung up.
func (c *Conn) KillIfSilent(cause error) (killed bool) {
	return errors.Is(cause, os.ErrDeadlineExceeded) && c.PID > 0 && syscall.Kill(c.PID, syscall.SIGKILL) == nil
}
