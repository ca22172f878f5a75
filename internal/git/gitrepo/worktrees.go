package gitrepo

import (
	"os"
	"path/filepath"
)

// Siblings lists the top levels of the repository's other work trees, the main
// one included, with symlinks resolved. Git's list can be stale, so each must point back.
func (r *Repo) Siblings() (tops []string) {
	var listed []string
	if r.Linked() {
		listed = append(listed, filepath.Dir(r.CommonDir))
	}
	entries, _ := os.ReadDir(filepath.Join(r.CommonDir, "worktrees")) // there is none as a rule
	for _, e := range entries {
		dir := filepath.Join(r.CommonDir, "worktrees", e.Name())
		if link := readLine(filepath.Join(dir, "gitdir")); link != "" {
			listed = append(listed, filepath.Dir(realPath(relativeTo(dir, link))))
		}
	}
	for _, top := range listed {
		if other, ok := At(top); ok && top != realPath(r.Top) && realPath(other.CommonDir) == realPath(r.CommonDir) {
			tops = append(tops, top)
		}
	}
	return tops
}
