package timeline

import "strings"

// ShortID cuts the long id of a session or subagent, such as a UUID, to a prefix.
// A name that a person chose stays whole.
func ShortID(id string) string {
	const keep = 8
	if len(id) > 2*keep && strings.Trim(id, "0123456789abcdef-") == "" {
		return id[:keep]
	}
	return id
}
