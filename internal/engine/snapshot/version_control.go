package snapshot

import (
	"maps"
	"slices"

	"timemachine/internal/base/vcs"
	"timemachine/internal/git/object"
)

// readTree leaves out folders such as .hg, which the first release stored. Every
// reader of snapshots comes through here, so none lists them or writes them back.
func readTree(db *object.DB, id object.ID) ([]object.Entry, error) {
	entries, err := db.ReadTree(id)
	return slices.DeleteFunc(entries, func(e object.Entry) bool { return vcs.Reserves(e.Name) }), err
}

// hideVersionControl drops the records of what readTree leaves out.
func (m *Manifest) hideVersionControl() {
	maps.DeleteFunc(m.Folders, func(path Name, _ Folder) bool { return vcs.Within(string(path)) })
	maps.DeleteFunc(m.Perms, func(path Name, _ Perm) bool { return vcs.Within(string(path)) })
	maps.DeleteFunc(m.Skipped, func(path Name, _ string) bool { return vcs.Within(Parent(string(path))) })
}
