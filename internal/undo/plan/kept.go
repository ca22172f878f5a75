package plan

import (
	"slices"
	"strings"

	"timemachine/internal/base/sqlite"
	"timemachine/internal/engine/snapshot"
	"timemachine/internal/git/object"
)

// wantPrivate plans for an ignored file to go from one kept copy to another. A
// database does so only if each of its files is as one of the two states has it.
func (p *planner) wantPrivate(f File) error {
	path, known := string(f.Path), f.Old
	if f.Database != nil {
		p.private[sqlite.Main(path)] = true
	}
	for other, states := range f.Database {
		s, ok, err := p.locate(string(other), true)
		if !ok {
			p.obstacles[path] = "is part of a database that cannot be read whole"
			return err
		}
		is := contentOf(s.File)
		// A reader leaves an index and an empty log, which hold nothing.
		if !strings.HasSuffix(string(other), sqlite.Index) && is != contentOf(states[0]) && is != contentOf(states[1]) {
			p.obstacles[path] = "is part of an ignored database that has changed since, so no snapshot could bring it back"
			return nil
		}
		if other == f.Path {
			known = s.File
		}
	}
	err := p.wantFile(path, f.New, known)
	if planned, ok := p.files[path]; ok {
		planned.Private, planned.Database = true, f.Database
		p.files[path] = planned
	}
	return err
}

// selects takes the name of any file of a private database for them all, even if none is on disk.
func (p *planner) selects(f File) bool {
	if f.Database == nil {
		return p.selection.Match(string(f.Path))
	}
	files, allowed := sqlite.Files(sqlite.Main(string(f.Path))), Selection{Exclude: p.selection.Exclude}
	return slices.ContainsFunc(files, p.selection.Match) && !slices.ContainsFunc(files, func(path string) bool { return !allowed.Match(path) })
}

// contentOf takes an absent file for an empty one.
func contentOf(f snapshot.File) object.ID {
	if f.IsZero() {
		return object.Hash(object.Blob, nil)
	}
	return f.ID
}
