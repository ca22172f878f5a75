package isolate

import (
	"errors"

	"timemachine/internal/engine/store"
)

// Trial mounts an overlay on the project and runs nothing in it. It returns what
// stands in the way, which is why a Plan would choose a copy, or nil.
func Trial(st *store.Store) error {
	if !entered {
		return errors.New("this program does not call isolate.Enter")
	}
	return (&Setup{store: st}).probe()
}
