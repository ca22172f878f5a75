package gitrepo

import (
	"cmp"
	"context"
	"fmt"
	"os"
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
	// Merging is a merge or the like that stopped short of its commit, or was aborted. It moves the files and not HEAD.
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
	// Stopped is the git command that this move left unfinished.
	Stopped string `json:"stopped,omitempty"`
	// Soft marks a reset that left the files as they were.
	Soft bool `json:"soft,omitempty"`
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
		case strings.HasPrefix(message, "commit (cherry-pick)"), strings.HasPrefix(message, "commit (merge)"):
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

// MergeBase returns the latest commit that both have, or "".
func (r *Repo) MergeBase(a, b string) string { return r.askGit("merge-base", a, b) }

// Incoming guesses, where no reflog says, the parts of a move that are not commits made here after t.
func (r *Repo) Incoming(m Move, t time.Time) (parts []Move) {
	made := []string{"--max-age=" + strconv.FormatInt(t.Unix(), 10), m.To, "--not", "--remotes"}
	if m.From != "" {
		made = append(made, m.From)
	}
	if r.askGit(append([]string{"rev-list", "-1", "--no-merges"}, made...)...) == "" {
		return []Move{m}
	}
	for id := range strings.FieldsSeq(r.askGit(append([]string{"rev-list", "--boundary"}, made...)...)) {
		if id, under := strings.CutPrefix(id, "-"); under {
			parts = append(parts, Move{From: r.MergeBase(m.From, id), To: id, How: Integrated})
		}
	}
	return parts
}

// Entry is a file as a commit has it. Its Mode is 0 if the commit has none, or a submodule.
type Entry struct {
	Mode object.Mode
	ID   string
	// Path is the name that a renamed file had in that commit.
	Path string
}

// Changes returns the files that differ across a move, by their paths from the top level.
func (r *Repo) Changes(ctx context.Context, m Move) (map[string][2]Entry, error) {
	if !isObjectID(m.To) || m.From != "" && !isObjectID(m.From) {
		return nil, fmt.Errorf("%.80q and %.80q are not both commits", m.From, m.To)
	}
	if m.From == "" {
		m.From = r.askGit("hash-object", "-t", "tree", os.DevNull)
	}
	out, err := r.git(ctx, "diff-tree", "-r", "-z", "--find-renames", m.From, m.To)
	changes := map[string][2]Entry{}
	for fields := strings.Split(string(out), "\x00"); len(fields) > 2; fields = fields[2:] {
		var sides [2]Entry
		var status string
		if _, bad := fmt.Sscanf(fields[0], ":%o %o %s %s %s", &sides[0].Mode, &sides[1].Mode, &sides[0].ID, &sides[1].ID, &status); bad != nil {
			continue
		}
		for i, side := range sides {
			if side.Mode != object.File && side.Mode != object.Executable && side.Mode != object.Symlink {
				sides[i] = Entry{}
			}
		}
		if status[0] == 'R' {
			changes[fields[1]] = [2]Entry{sides[0]}
			sides[0].Path, fields = fields[1], fields[1:]
		}
		changes[fields[1]] = sides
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
	// There is no way back into the middle of a rebase, or out of it but to abort.
	if n := len(moves); n > 0 && (moves[n-1].Stopped != "" || moves[0].How == Merging && moves[0].Stopped == "") {
		return ""
	}
	moves = slices.DeleteFunc(slices.Clone(moves), func(m Move) bool { return m.How == Merging })
	for _, m := range slices.Backward(moves) {
		if m.To != now {
			return ""
		}
		now = m.From
	}
	var commands []string
	// What happened on another branch stays there. A trip that ended where it began needs no way back.
	for i, m := range slices.Backward(moves) {
		if m.How == CheckedOut && m.To == now && i > 0 {
			moves = moves[i+1:]
			break
		}
	}
	if i := slices.IndexFunc(moves, func(m Move) bool { return m.How == CheckedOut }); i >= 0 {
		commands, moves = []string{shell.Join([]string{"git", "checkout", cmp.Or(moves[i].Branch, moves[i].From)})}, moves[:i]
	}
	// A commit is taken back with its changes left in the files, which may have held them before it.
	inFiles := func(m Move) bool { return m.How == Committed || m.Soft }
	for i, m := range slices.Backward(moves) {
		switch {
		case i > 0 && inFiles(moves[i-1]) == inFiles(m):
		case !isObjectID(m.From):
			return ""
		case inFiles(m):
			commands = append(commands, "git reset "+m.From[:12])
		default:
			commands = append(commands, "git reset --keep "+m.From[:12])
		}
	}
	return strings.Join(commands, " && ")
}
