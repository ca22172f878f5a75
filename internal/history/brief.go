package history

import (
	"strings"

	"timemachine/internal/store"
)

// Brief cuts the UUID in a session's id, or in ID:N, to a prefix that finds
// that session and no other. A name that a person chose stays whole.
func Brief(st *store.Store, name string) string {
	const keep = 8
	id, _, _ := strings.Cut(name, ":")
	if len(id) <= 2*keep || strings.Trim(id, "0123456789abcdef-") != "" {
		return name
	}
	if found, err := FindSession(st, id[:keep]); err != nil || found.ID != id {
		return name
	}
	return id[:keep] + name[len(id):]
}
