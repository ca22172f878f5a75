package repos

import (
	"os"
	"path/filepath"
	"slices"
	"time"

	"timemachine/internal/base/disk"
	"timemachine/internal/base/vcs"
	"timemachine/internal/engine/snapshot"
	"timemachine/internal/git/gitrepo"
	"timemachine/internal/git/ignore"
)

// Repo is one repository as a scan last saw it.
type Repo struct {
	// Path is its folder from the project's root: ".git", "lib/.hg" or "../.git".
	Path snapshot.Name `json:"path"`
	identity
	// Linked marks a git worktree, whose history is kept elsewhere.
	Linked bool `json:"linked,omitempty"`
	// Rules is the ignore rules that go with it. A nested one's are anchored at its own folder.
	Rules ignore.Base `json:"rules,omitzero"`
	// Lost is when it was found missing.
	Lost time.Time `json:"lost,omitzero"`
}

// identity tells a repository from one that took its place. Inode numbers cannot:
// they are reused at once. Each time is in nanoseconds, and 0 if unknown.
type identity struct {
	// Born is when its folder was created, which a move keeps.
	Born int64 `json:"born,omitempty"`
	// Made is the time on a file that is written once, which a faithful copy keeps too.
	Made int64 `json:"made,omitempty"`
}

func identify(folder, fixed string) identity {
	id := identity{Born: disk.Identify(folder).Born}
	if info, err := os.Stat(fixed); err == nil && info.Mode().IsRegular() {
		id.Made = info.ModTime().UnixNano()
	}
	return id
}

func (a identity) same(b identity) bool {
	return a == b || a.Born != 0 && a.Born == b.Born || a.Made != 0 && a.Made == b.Made
}

// Git describes a git repository of the project at root.
func Git(root string, r *gitrepo.Repo, rules ignore.Base) Repo {
	path, _ := filepath.Rel(root, filepath.Join(r.Top, vcs.Git)) // both are absolute
	id := identify(filepath.Join(r.CommonDir, "objects"), filepath.Join(r.CommonDir, "description"))
	return Repo{Path: snapshot.Name(path), identity: id, Linked: r.Linked(), Rules: rules}
}

// Others describes the repositories, git's aside, whose top level is the project's folder dir.
func Others(root, dir string) (found []Repo) {
	for _, s := range vcs.At(filepath.Join(root, dir)) {
		folder := filepath.Join(root, dir, s.Name)
		r := Repo{Path: snapshot.Name(snapshot.Join(dir, s.Name)), identity: identity{Born: disk.Identify(folder).Born}}
		if s.Fixed != "" {
			r.identity = identify(folder, filepath.Join(folder, s.Fixed))
		}
		found = append(found, r)
	}
	return found
}

// Dir returns the folder of the project that it governs: "" for one at or above the root.
func (r Repo) Dir() string {
	if !filepath.IsLocal(string(r.Path)) {
		return ""
	}
	return snapshot.Parent(string(r.Path))
}

// IsGit reports whether it is git's, and so has a say in what is covered.
func (r Repo) IsGit() bool { return snapshot.Base(string(r.Path)) == vcs.Git }

func (r Repo) is(other Repo) bool { return r.Path == other.Path && r.same(other.identity) }

// present reports whether this very repository is in its place.
func (r Repo) present(root string) bool {
	if !r.IsGit() {
		return slices.ContainsFunc(Others(root, r.Dir()), r.is)
	}
	now, ok := gitrepo.At(filepath.Dir(filepath.Join(root, string(r.Path))))
	return ok && r.is(Git(root, now, ignore.Base{}))
}
