package gitrepo

import "strings"

// Tip is a commit under the name that keeps it.
type Tip struct{ ID, Name string }

// Tips lists the local branches, the stash and HEAD, which may be detached.
func (r *Repo) Tips() (tips []Tip) {
	for line := range strings.Lines(r.askGit("for-each-ref", "--format=%(objectname) %(refname:short)", "refs/heads", "refs/stash")) {
		id, name, _ := strings.Cut(strings.TrimSpace(line), " ")
		tips = append(tips, Tip{id, name})
	}
	if head := r.Head(); head != "" {
		tips = append(tips, Tip{head, "HEAD"})
	}
	return tips
}

// LacksAny returns the first of the tips whose commit the repository does not have. A nil one has none.
func (r *Repo) LacksAny(tips []Tip) (Tip, bool) {
	own := map[string]bool{}
	if r != nil {
		for _, tip := range r.Tips() { // most are the same, which saves asking for each
			own[tip.ID] = true
		}
	}
	for _, tip := range tips {
		if r == nil || !own[tip.ID] && r.askGit("rev-parse", "-q", "--verify", tip.ID+"^{commit}") != tip.ID {
			return tip, true
		}
	}
	return Tip{}, false
}
