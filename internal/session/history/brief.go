package history

import (
	"strings"

	"timemachine/internal/engine/store"
	"timemachine/internal/session/timeline"
)

// Brief cuts the UUID in a session's id, or in ID:N, to a prefix that finds
// that session and no other. A name that a person chose stays whole.
func Brief(st *store.Store, name string) string {
	id, _, _ := strings.Cut(name, ":")
	short := timeline.ShortID(id)
	if short == id {
		return name
	}
	if found, err := FindSession(st, short); err != nil || found.ID != id {
		return name
	}
	return short + name[len(id):]
}
