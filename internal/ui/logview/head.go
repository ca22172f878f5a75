package logview

import (
	"cmp"
	"fmt"

	"timemachine/internal/git/gitrepo"
)

// HeadLines says, unescaped, how git's HEAD moved and how to move it back from now.
// A line that begins with spaces is a command.
func HeadLines(moves []gitrepo.Move, now string) (lines []string) {
	from, to, moved := gitrepo.Span(moves)
	if !moved {
		if len(moves) > 0 && now != "" {
			lines = []string{"They come of a merge that had no commit yet. If it is still open, end it with:", "  git merge --abort"}
		}
		return lines
	}
	back := gitrepo.Back(moves, now)
	if from != to {
		lines = append(lines, fmt.Sprintf("HEAD moved from %.8s to %.8s. That is git's to take back.", cmp.Or(from, "nothing"), to))
	}
	for _, m := range moves {
		if m.Dropped == "" || m.From == now {
			continue
		}
		if lines = append(lines, "The branch lost the commit "+m.Dropped); back == "" {
			lines = append(lines, "To get it back on a branch of its own, run:", fmt.Sprintf("  git branch recovered-%.8s %.12[1]s", m.From))
		}
	}
	switch {
	case from == to || from == "":
	case back != "":
		lines = append(lines, "To move it back, run:", "  "+back)
	case now == from:
		lines = append(lines, "It is back there now.")
	default:
		lines = append(lines, "It has moved otherwise too; see: git reflog")
	}
	return lines
}
