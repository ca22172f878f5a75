package revert

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"time"

	"timemachine/internal/base/fail"
	"timemachine/internal/base/linediff"
	"timemachine/internal/engine/snapshot"
	"timemachine/internal/git/gitrepo"
	"timemachine/internal/git/object"
	"timemachine/internal/session/timeline"
)

// moves returns how HEAD moved during a step. A record that does not say is compared with the one before it.
func (v *view) moves(step *timeline.Step) []gitrepo.Move {
	i, _ := slices.BinarySearchFunc(v.steps, step.N, func(s timeline.Step, n int) int { return s.N - n })
	if step.Derived && step.Action != timeline.Edit && i > 0 && step.Head != "" && step.Before != step.Snapshot {
		if before := v.steps[i-1]; before.Head != step.Head && !before.Snapshot.IsZero() {
			return []gitrepo.Move{{From: before.Head, To: step.Head}}
		}
	}
	return step.Moves
}

// withGitsChanges returns the files as a step found them, plus what git then changed by moving HEAD.
// What is left between that and the files after the step is the step's own doing: its edits,
// committed or not, and the uncommitted work that it destroyed.
func (d *draft) withGitsChanges(ctx context.Context, step *timeline.Step, before, after *snapshot.Snapshot) (*snapshot.Snapshot, error) {
	moves := slices.DeleteFunc(slices.Clone(d.moves(step)), func(m gitrepo.Move) bool { return m.How == gitrepo.Committed })
	if len(moves) == 0 && len(d.during[step.N]) == 0 {
		return before, nil
	}
	unknown := func(cause error) error {
		return fail.Refused("step %d moved git's HEAD, and its own edits cannot be told from git's: %w", step.N, cause).
			Hint("to put back the files as it found them, git's changes too, see: %s", fail.TM("restore", step.Ref()+"^"))
	}
	repo, ok := d.Store.Repo()
	if !ok {
		return nil, unknown(errors.New("the repository is gone"))
	}
	prefix := strings.TrimPrefix(strings.TrimPrefix(d.Store.Root, repo.Top), "/")
	changes, _, err := snapshot.Compare(before, after)
	if err != nil {
		return nil, err
	}
	found := map[string]snapshot.File{}
	for _, c := range changes {
		found[c.Path] = c.Old
	}
	if len(moves) > 0 && moves[0].How == "" {
		began := step.Time.Add(-time.Duration(step.DurationMS)*time.Millisecond - 2*time.Second)
		moves = append(repo.Incoming(moves[0], began), moves[1:]...)
	}
	for _, m := range moves {
		moved, err := repo.Changes(ctx, m)
		if err != nil {
			return nil, unknown(err)
		}
		f := follower{draft: d, repo: repo, move: m, back: m.How != gitrepo.CheckedOut && m.How != gitrepo.Merging && repo.MergeBase(m.From, m.To) == m.To}
		// A file that git renamed takes its uncommitted work along.
		for _, c := range changes {
			origin, inside := strings.CutPrefix(moved[snapshot.Join(prefix, c.Path)][0].Path, strings.TrimPrefix(prefix+"/", "/"))
			if left, err := after.Lookup(origin); inside && !found[origin].IsZero() && err == nil && left.IsZero() && found[c.Path].IsZero() {
				found[c.Path], found[origin] = found[origin], snapshot.File{}
				d.noteGits(origin)
			}
		}
		for _, c := range changes {
			sides, ok := moved[snapshot.Join(prefix, c.Path)]
			if !ok {
				continue
			}
			was := c.Old
			if c.Old = found[c.Path]; c.Old.IsZero() && sides[0].Path != "" {
				sides[0] = gitrepo.Entry{}
			}
			if found[c.Path], err = f.follow(ctx, c, sides); err != nil {
				return nil, unknown(err)
			}
			if found[c.Path] != was {
				d.noteGits(c.Path)
			}
		}
	}
	for _, m := range d.during[step.N] {
		moved, err := repo.Changes(ctx, m)
		if err != nil {
			return nil, unknown(err)
		}
		for _, c := range changes {
			if _, ok := moved[snapshot.Join(prefix, c.Path)]; ok && found[c.Path] != c.New {
				if found[c.Path] = c.New; d.Match(c.Path) {
					d.gits[c.Path], d.resolved[c.Path] = true, true
				}
				delete(d.clashes, c.Path)
			}
		}
	}
	return before.With(found)
}

func (d *draft) noteGits(path string) {
	if d.Match(path) {
		d.gits[path] = true
	}
}

// duringMerges returns, by step, the unfinished merge or the like in which it ran, if the steps
// began it and it is over. To take out how its conflicts were resolved would only bring back the markers.
func (v *view) duringMerges(steps []*timeline.Step) map[int][]gitrepo.Move {
	during := map[int][]gitrepo.Move{}
	for i, first := range steps {
		n := len(first.Moves)
		if n == 0 || first.Moves[n-1].Stopped == "" {
			continue
		}
		if repo, ok := v.Store.Repo(); !ok || repo.Stopped() == first.Moves[n-1] {
			continue
		}
		for _, step := range steps[i+1:] {
			if cmp.Or(step.HeadBefore, step.Head) != first.Head {
				break
			}
			if during[step.N] = first.Moves[n-1:]; len(step.Moves) > 0 {
				break
			}
		}
	}
	return during
}

// follower makes one move of HEAD in files as they were before it.
type follower struct {
	*draft
	repo *gitrepo.Repo
	move gitrepo.Move
	// back says that the branch only lost commits.
	back bool
}

// follow returns c.Old with git's change to that file, which lies between two commits.
func (f follower) follow(ctx context.Context, c snapshot.Change, sides [2]gitrepo.Entry) (snapshot.File, error) {
	from, err := f.checkedOut(ctx, sides[0], c.Old, c.New)
	if err != nil {
		return c.Old, err
	}
	to, err := f.checkedOut(ctx, sides[1], c.New, c.Old)
	if err != nil {
		return c.Old, err
	}
	// To make a change is to take out its opposite.
	apply := func(onto snapshot.File) (snapshot.File, bool, error) {
		merged, conflict, err := f.without(snapshot.Change{Path: c.Path, Old: to, New: from}, c.Path, onto)
		return merged, conflict.Reason == "", err
	}
	if to != c.New && (f.move.How == gitrepo.Reset || f.move.How == "") {
		// A reset need not touch the files. If its change is not in them, it did not.
		if merged, clean, err := apply(c.New); err != nil || !clean || merged != c.New {
			return c.Old, err
		}
	}
	if f.back && from != c.Old {
		return c.Old, nil // the uncommitted work stood on the dropped commits, and comes back whole
	}
	merged, clean, err := apply(c.Old)
	if !clean {
		// In a merge that stopped at a conflict, the markers are git's too.
		if f.move.How == gitrepo.Merging {
			return c.New, err
		}
		f.clashes[c.Path] = true
		return c.Old, err
	}
	return merged, err
}

// checkedOut returns a commit's file as it would be on disk. Git's filters are never run, so
// line ends are taken from the versions in the snapshots, and an LFS pointer is matched with them.
func (f follower) checkedOut(ctx context.Context, e gitrepo.Entry, known ...snapshot.File) (snapshot.File, error) {
	if e.Mode == 0 {
		return snapshot.File{}, nil
	}
	file := snapshot.File{Mode: e.Mode, Perm: map[object.Mode]fs.FileMode{object.File: 0o644, object.Executable: 0o755}[e.Mode]}
	known = slices.DeleteFunc(known, snapshot.File.IsZero)
	if i := slices.IndexFunc(known, func(k snapshot.File) bool { return k.Mode == e.Mode }); i >= 0 {
		file.Perm = known[i].Perm
	}
	for _, k := range known {
		if file.ID = k.ID; k.ID.String() == e.ID {
			return sameAs(file, k), nil
		}
	}
	blob, err := f.repo.Blob(ctx, e.ID)
	if err != nil {
		return file, err
	}
	crlf := false
	for _, k := range known {
		_, data, err := f.Store.DB.Read(k.ID)
		if err != nil {
			return file, err
		}
		lf := bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n"))
		isPointer := bytes.HasPrefix(blob, []byte("version https://git-lfs")) && bytes.Contains(blob, fmt.Appendf(nil, "sha256:%x", sha256.Sum256(data)))
		if file.ID = k.ID; isPointer || bytes.Equal(blob, data) || bytes.Equal(blob, lf) {
			return sameAs(file, k), nil
		}
		crlf = crlf || len(lf) < len(data)
	}
	if crlf && !linediff.IsBinary(blob) && !bytes.Contains(blob, []byte("\r\n")) {
		blob = bytes.ReplaceAll(blob, []byte("\n"), []byte("\r\n"))
	}
	file.ID, err = f.put(blob)
	return file, err
}

// sameAs takes the permissions from the disk, since git keeps only whether a file is executable.
func sameAs(file, onDisk snapshot.File) snapshot.File {
	if file.Mode == onDisk.Mode {
		return onDisk
	}
	return file
}

// movedRepository returns the folder that a step gave a repository as its new name, as in
// "mv .git .git.bak". Its files look newly made, and may be the only copy of the history.
func movedRepository(step *timeline.Step, changes []snapshot.Change) (folder string) {
	for _, c := range changes {
		if len(step.LostRepos) > 0 && c.Old.IsZero() && snapshot.Base(c.Path) == "HEAD" && (folder == "" || len(snapshot.Parent(c.Path)) < len(folder)) {
			folder = snapshot.Parent(c.Path)
		}
	}
	return folder
}
