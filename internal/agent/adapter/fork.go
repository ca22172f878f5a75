package adapter

import (
	"bytes"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"timemachine/internal/base/disk"
	"timemachine/internal/session/timeline"
)

// Forker is an adapter whose agent can continue a shortened copy of a conversation.
type Forker interface {
	// Fork writes the copy among the agent's own transcripts, since it holds prompts, and leaves the original alone.
	// After an error nothing is left behind. The error finishes "The conversation starts fresh: ".
	Fork(Cut) (Forked, error)
}

// Starter is a Forker that has more to say than its name, when a fork starts with no conversation.
type Starter interface {
	// Start returns the Resume, Typed and Notes of such a fork.
	Start(Cut) Forked
}

// The usual reasons for a fork to have no conversation.
var (
	ErrNothingSaid   = errors.New("nothing had been said by then")
	ErrNoTranscript  = errors.New("the agent's transcript is gone")
	ErrNotUnderstood = errors.New("the agent's transcript is damaged, or in a form that this version does not know")
	ErrCallMissing   = errors.New("the agent's transcript does not hold that call")
)

// Cut says where the copy of a conversation ends, and where it goes on.
type Cut struct {
	// Session and Transcript are the original's.
	Session, Transcript string
	// Kept and Later are the main agent's calls up to the cut and after it, in the order of their steps.
	// Among parallel calls, that need not be the transcript's order.
	Kept, Later []*timeline.Step
	// Exact says that the copy ends with the result of Call. Otherwise it goes on with what
	// was said afterwards, and ends before the first Later call or the prompt of Until.
	Exact bool
	// Until is the first turn to leave out, or nil.
	Until *timeline.Turn
	// Time is when the step was recorded, if it is no call of the main agent's. What was said later is left out.
	Time time.Time
	// From is the project, and To the fork's folder, which need not exist yet. In place they are equal.
	From, To string
	// Paths rewrites From as To. In place it changes nothing.
	Paths *Mover
	// Note tells the model where it now is. It belongs at the end of the copy.
	Note string
}

// Call is the last call that is kept, or nil.
func (c Cut) Call() *timeline.Step {
	if len(c.Kept) == 0 {
		return nil
	}
	return c.Kept[len(c.Kept)-1]
}

// Here reports whether the fork stays in the project's folder.
func (c Cut) Here() bool { return c.From == c.To }

// Forked is how a fork's conversation goes on.
type Forked struct {
	// Session is the id of the copy. It is "" if the conversation starts fresh.
	Session string
	// Resume is the command to run in the fork's folder. It is empty if no agent is known.
	Resume []string
	// Typed does the same at the prompt of an agent that runs in that folder. It may be "".
	Typed string
	// Notes are whole sentences for the user, not yet escaped for a terminal.
	Notes []string
	// Written is the files and folders that were made for the copy.
	Written []string
}

// Discard removes the copy, for a fork that failed afterwards.
func (f Forked) Discard() {
	for _, path := range f.Written {
		_ = os.RemoveAll(path) // a copy that stays is only an unused conversation
	}
}

// NewUUID returns a random id for a session or a message.
func NewUUID() string {
	var b [16]byte
	_, _ = rand.Read(b[:]) // it never fails
	b[6], b[8] = b[6]&0x0f|0x40, b[8]&0x3f|0x80
	return fmt.Sprintf("%x-%x-%x-%x-%x", b[:4], b[4:6], b[6:8], b[8:10], b[10:])
}

// ReadTranscript returns the lines of a transcript that are not blank. The last may be torn.
func ReadTranscript(path string) (lines [][]byte, err error) {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return nil, ErrNoTranscript
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("the agent's transcript cannot be read (%w)", err)
	}
	for line := range bytes.Lines(bytes.TrimPrefix(data, []byte("\ufeff"))) {
		if line = bytes.TrimSpace(line); len(line) > 0 {
			lines = append(lines, line)
		}
	}
	return lines, nil
}

// WriteCopy writes the lines whole or not at all, for the user's eyes alone.
func WriteCopy(path string, lines ...[]byte) error {
	err := os.MkdirAll(filepath.Dir(path), 0o700)
	if err == nil {
		err = disk.PublishDurably(path, append(bytes.Join(lines, []byte("\n")), '\n'))
	}
	if err != nil {
		return fmt.Errorf("its copy cannot be written (%w)", err)
	}
	return nil
}
