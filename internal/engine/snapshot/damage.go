package snapshot

import "timemachine/internal/git/object"

// Damaged lists the paths whose stored copies a snapshot has lost. A folder is
// named as "dir/.", and hides what is below it; "." also stands for the manifest.
// A packed file only has to be there, since to read them all is to read the whole project.
func Damaged(db *object.DB, id object.ID) (paths []string) {
	s, err := Load(db, id)
	if err != nil {
		return []string{"."}
	}
	var walk func(dir string, tree object.ID)
	walk = func(dir string, tree object.ID) {
		entries, err := readTree(db, tree)
		if err != nil {
			paths = append(paths, Join(dir, "."))
		}
		for _, e := range entries {
			if e.Mode == object.Dir {
				walk(Join(dir, e.Name), e.ID)
			} else if !db.Packed(e.ID) && db.Verify(e.ID) != nil {
				paths = append(paths, Join(dir, e.Name))
			}
		}
	}
	walk("", s.Tree)
	return paths
}
