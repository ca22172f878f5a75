package gitrepo

import (
	"path/filepath"
	"strings"

	"timemachine/internal/base/disk"
)

// Rebase is the one command that moves HEAD before it stops at a conflict, and again when it is given up.
const Rebase = "rebase"

// Stopped returns the change that an unfinished merge, rebase, cherry-pick or revert has
// made in the files and not yet committed. It is the zero Move if there is none.
func (r *Repo) Stopped() Move {
	// Git may leave REBASE_HEAD behind.
	rebasing := disk.Exists(filepath.Join(r.GitDir, "rebase-merge")) || disk.Exists(filepath.Join(r.GitDir, "rebase-apply"))
	for _, command := range []string{"merge", Rebase, "cherry-pick", "revert"} {
		file := strings.ToUpper(strings.ReplaceAll(command, "-", "_")) + "_HEAD"
		id, _, _ := strings.Cut(readLine(filepath.Join(r.GitDir, file)), "\n")
		if !isObjectID(id) || command == Rebase && !rebasing {
			continue
		}
		m := Move{To: id, How: Merging, Stopped: command}
		if command == "merge" {
			m.From = r.MergeBase("HEAD", id)
		} else if m.From = r.askGit("rev-parse", "--verify", id+"^"); command == "revert" {
			m.From, m.To = m.To, m.From
		}
		return m
	}
	return Move{}
}
