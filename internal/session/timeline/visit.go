package timeline

import (
	"time"

	"timemachine/internal/git/object"
)

// Visit is a work tree that an open call may change, though the call is not
// open in that project's timeline. It becomes a step there only if it does.
type Visit struct {
	Root string `json:"root"`
	// Named says that the call names a path in it, and so is the likely author of a change there.
	Named bool `json:"named,omitempty"`
	// Files are those that an edit is to write there, resolved.
	Files []string `json:"files,omitempty"`
	// Before is the work tree as the call found it, at Time. It is zero if that snapshot failed.
	Before object.ID `json:"before,omitzero"`
	Head   string    `json:"head,omitempty"`
	Time   time.Time `json:"time,omitzero"`
}

// Away reports whether the call's step has to wait for what it did in other work trees.
func (c Call) Away() bool { return c.Diverted || len(c.Visits) > 0 }
