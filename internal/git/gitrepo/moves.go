package gitrepo

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"timemachine/internal/base/shell"
	"timemachine/internal/git/object"
)

// How is the way in which HEAD moved.
type How string

// The ways that matter to an undo.
const (
	// Committed took in what the files already held. By every other way, git changes the files.
	Committed  How = "commit"
	CheckedOut How = "checkout"
	Reset      How = "reset"
	// Integrated is a pull, a merge, a rebase, a cherry-pick or the like.
	Integrated How = "integrate"
	// Merging is a merge that stopped short of its commit, or was aborted. It moves the files and not HEAD.
	Merging How = "merging"
)

// Move is one or more moves of HEAD of one kind. An id is "" where there was no commit.
type Move struct {
	From string `json:"from,omitempty"`
	To   string `json:"to,omitempty"`
	// How is "" if the reflog does not say.
	How How `json:"how,omitempty"`
	// Branch is the one that a checkout left.
	Branch string `json:"branch,omitempty"`
	// Dropped is the short id and the subject of the latest commit that the branch lost, if any.
	Dropped string `json:"dropped,omitempty"`
}

// maxReflog bounds the search for one call's entries. A long rebase makes one for each commit.
const maxReflog = "2000"

// Moves says how HEAD has just come from one commit to another, oldest first.
// The reflog's times are too coarse to find the entries again later.
func (r *Repo) Moves(from, to string) []Move {
	moves := movesIn(r.askGit("log", "--walk-reflogs", "-n", maxReflog, "--format=%H %gs", "HEAD", "--"), from, to)
	for i, m := range moves {
		if m.From != "" && m.How != CheckedOut && m.How != Committed {
			moves[i].Dropped = r.askGit("log", "-1", "--cherry-pick", "--left-only", "--format=%h %s", m.From+"..."+m.To, "--")
		}
	}
	return moves
}

func movesIn(reflog, from, to string) (moves []Move) {
	entries := strings.Split(reflog, "\n")
	for i, entry := range entries {
		var m Move
		var message string
		if m.To, message, _ = strings.Cut(entry, " "); i == 0 && m.To != to {
			break
		}
		if i+1 < len(entries) {
			m.From, _, _ = strings.Cut(entries[i+1], " ")
		}
		verb, _, _ := strings.Cut(message, ":")
		switch verb, _, _ = strings.Cut(verb, " "); {
		case strings.HasPrefix(message, "commit (cherry-pick)"):
			m.How = Integrated
		case verb == "commit", verb == "reset":
			m.How = How(verb)
		case verb == "checkout":
			m.How = CheckedOut
			m.Branch, _, _ = strings.Cut(strings.TrimPrefix(message, "checkout: moving from "), " ")
		default:
			m.How = Integrated
		}
		if len(moves) > 0 && moves[0].How == m.How {
			moves[0].From, moves[0].Branch = m.From, m.Branch
		} else if m.From != m.To || m.How == CheckedOut {
			moves = slices.Insert(moves, 0, m)
		}
		if m.From == from {
			return moves
		}
	}
	return []Move{{From: from, To: to}}
}

// MergeHead returns the commit that an unfinished merge is taking in, or "".
func (r *Repo) MergeHead() string {
	id, _, _ := strings.Cut(readLine(filepath.Join(r.GitDir, "MERGE_HEAD")), "\n")
	if !isObjectID(id) {
		return ""
	}
	return id
}

// MergeBase returns the latest commit that both have, or "".
func (r *Repo) MergeBase(a, b string) string { return r.askGit("merge-base", a, b) }

// CommittedSince guesses, where no reflog says, whether a move took in commits that were made here after t.
func (r *Repo) CommittedSince(m Move, t time.Time) bool {
	args := []string{"rev-list", "-1", "--no-merges", "--max-age=" + strconv.FormatInt(t.Unix(), 10), m.To, "--not", "--remotes"}
	if m.From != "" {
		args = append(args, m.From)
	}
	return r.askGit(args...) != ""
}

// Entry is a file as a commit has it. Its Mode is 0 if the commit has none, or a submodule.
type Entry struct {
	Mode object.Mode
	ID   string
}

// Changes returns the files that differ across a move, by their paths from the top level.
func (r *Repo) Changes(ctx context.Context, m Move) (map[string][2]Entry, error) {
	if !isObjectID(m.To) || m.From != "" && !isObjectID(m.From) {
		return nil, fmt.Errorf("%.80q and %.80q are not both commits", m.From, m.To)
	}
	if m.From == "" {
		m.From = r.askGit("hash-object", "-t", "tree", os.DevNull)
	}
	out, err := r.git(ctx, "diff-tree", "-r", "-z", "--no-renames", m.From, m.To)
	changes := map[string][2]Entry{}
	for pair := range slices.Chunk(strings.Split(string(out), "\x00"), 2) {
		var sides [2]Entry
		if _, bad := fmt.Sscanf(pair[0], ":%o %o %s %s", &sides[0].Mode, &sides[1].Mode, &sides[0].ID, &sides[1].ID); bad != nil || len(pair) < 2 {
			continue
		}
		for i, side := range sides {
			if side.Mode != object.File && side.Mode != object.Executable && side.Mode != object.Symlink {
				sides[i] = Entry{}
			}
		}
		changes[pair[1]] = sides
	}
	return changes, err
}

// Blob returns a file's content as a commit has it, with no filter run.
func (r *Repo) Blob(ctx context.Context, id string) ([]byte, error) {
	return r.git(ctx, "cat-file", "blob", id)
}

// Span returns where HEAD was before moves, oldest first, and where they left it.
func Span(moves []Move) (from, to string, moved bool) {
	for _, m := range moves {
		if m.How != Merging {
			if to = m.To; !moved {
				from, moved = m.From, true
			}
		}
	}
	return from, to, moved
}

// Back returns the shell line that takes HEAD back over moves and loses no work. There is none
// unless they follow on from each other and end at now, since it would drop the commits between.
func Back(moves []Move, now string) string {
	moves = slices.DeleteFunc(slices.Clone(moves), func(m Move) bool { return m.How == Merging })
	for _, m := range slices.Backward(moves) {
		if m.To != now {
			return ""
		}
		now = m.From
	}
	var commands []string
	// What happened on another branch stays there.
	if i := slices.IndexFunc(moves, func(m Move) bool { return m.How == CheckedOut }); i >= 0 {
		commands, moves = []string{shell.Join([]string{"git", "checkout", cmp.Or(moves[i].Branch, moves[i].From)})}, moves[:i]
	}
	if len(moves) > 0 && isObjectID(moves[0].From) {
		mode := ""
		if slices.ContainsFunc(moves, func(m Move) bool { return m.How != Committed }) {
			mode = "--keep "
		}
		commands = append(commands, "git reset "+mode+moves[0].From[:12])
	}
	return strings.Join(commands, " && ")
}
