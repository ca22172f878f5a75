package store

import (
	"os"
	"time"

	"timemachine/internal/base/disk"
)

const (
	troubleName    = "trouble.jsonl"
	maxTroubleSize = 64 << 10
	maxMessage     = 500
)

// Trouble is a failure that had no step to show on, such as an unreadable event.
type Trouble struct {
	Time    time.Time `json:"time"`
	Message string    `json:"message"`
	// Fix is the words of the tm command that puts it right, if one does.
	Fix []string `json:"fix,omitempty"`
	// LostCall says that a tool call went by with no snapshot.
	LostCall bool `json:"lost_call,omitempty"`
	// Host names the agent whose call was lost, if that is known.
	Host string `json:"host,omitempty"`
}

// Report keeps a failure for tm status. It is the last resort, so it has none of its own.
func (st *Store) Report(message string, fix ...string) {
	st.report(Trouble{Message: message, Fix: fix})
}

// ReportLostCall is Report for an event that told of a tool call.
func (st *Store) ReportLostCall(host, message string, fix ...string) {
	st.report(Trouble{Message: message, LostCall: true, Host: host, Fix: fix})
}

func (st *Store) report(t Trouble) {
	t.Time, t.Message = time.Now().UTC(), t.Message[:min(len(t.Message), maxMessage)]
	name := st.Path(troubleName)
	if info, err := os.Stat(name); err == nil && info.Size() > maxTroubleSize {
		_ = os.Remove(name)
	}
	_ = disk.AppendRecord(name, t)
}

// Troubles returns up to limit failures reported after since, newest first.
func (st *Store) Troubles(since time.Time, limit int) ([]Trouble, error) {
	var troubles []Trouble
	err := disk.ReadLinesBackward(st.Path(troubleName), disk.Records(func(t Trouble) bool {
		if t.Time.After(since) {
			troubles = append(troubles, t)
		}
		return len(troubles) < limit
	}))
	return troubles, err
}
