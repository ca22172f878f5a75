package snapshot

import (
	"fmt"
	"time"

	"timemachine/internal/base/sqlite"
	"timemachine/internal/git/object"
)

// Stamp tells one state of a file in Manifest.Sides from another.
func Stamp(size int64, modified time.Time) string {
	return fmt.Sprint(size, " ", modified.UnixNano())
}

// IsDatabase reports whether f, which is stored beside s, is the main file of a SQLite database.
// A copy that cannot be read is none, and cannot be restored either.
func (s *Snapshot) IsDatabase(f File) bool {
	const smallestPage = 512
	if f.IsZero() || f.Mode == object.Symlink {
		return false
	}
	if size, err := s.db.Size(f.ID); err != nil || size%smallestPage != 0 {
		return false
	}
	content, _, err := s.db.Stream(f.ID)
	if err != nil {
		return false
	}
	defer content.Close()
	return sqlite.IsDatabase(content)
}

// LacksSide reports whether a side file of a database held pages that s has no copy of.
func (s *Snapshot) LacksSide(path string) bool {
	_, ignored := s.manifest.Sides[Name(path)]
	return ignored || s.manifest.Skipped[Name(path)] != "" && s.manifest.Skipped[Name(path)] != Vanished
}

// sidesWith returns the manifest's Sides once files are replaced. Beside
// another main file, a side file is no longer known to be the one that belongs to it.
func (m *Manifest) sidesWith(files map[string]File) ByName[string] {
	sides := notUnder(m.Sides, files)
	for name := range sides {
		if _, replaced := files[sqlite.Main(string(name))]; replaced {
			sides[name] = ""
		}
	}
	return sides
}
