package logview

import (
	"cmp"
	"fmt"
	"strings"

	"timemachine/internal/git/gitrepo"
)

// HeadLines says, unescaped, how git's HEAD moved and how to move it back from now.
// A line that begins with spaces is a command.
func HeadLines(moves []gitrepo.Move, now string) (lines []string) {
	if n := len(moves); n > 0 && moves[n-1].Stopped != "" && now != "" {
		command := "git " + moves[n-1].Stopped
		return []string{"A " + command + " stopped short of its commit. If it is still open, this ends it and may drop the edits made since:", "  " + command + " --abort"}
	}
	from, to, moved := gitrepo.Span(moves)
	if !moved {
		return nil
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
		if strings.Contains(back, "--keep") {
			lines = append(lines, "If git refuses over uncommitted work, run git stash -u before it and git stash pop after.")
		}
	case now == from:
		lines = append(lines, "It is back there now.")
	default:
		lines = append(lines, "To find the way back, see: git reflog")
	}
	return lines
}
