package blame

import (
	"cmp"
	"context"
	"maps"
	"path/filepath"
	"slices"

	"timemachine/internal/engine/snapshot"
	"timemachine/internal/engine/store"
	"timemachine/internal/git/gitrepo"
	"timemachine/internal/session/history"
	"timemachine/internal/session/timeline"
	"timemachine/internal/session/trailer"
)

// Follow looks further for the lines, as Lines gave them, that no call wrote in this folder. Git says which commit
// brought each, and the commit's trailers say which sessions to walk. A pulled session that the user named is walked
// without them. Follow returns the sessions that may hold an answer but are not here, or not all of them.
func Follow(ctx context.Context, h *history.History, now *snapshot.Snapshot, path string, lines []Line, ignoreSpace bool) (lacking []string, err error) {
	if !slices.ContainsFunc(lines, Line.arrived) {
		return nil, nil
	}
	file, err := readVersion(h.Store.DB, address{now.ID, path})
	if err != nil {
		return nil, err
	}
	w, err := newWalk(h, lines, ignoreSpace)
	if err != nil {
		return nil, err
	}
	defer w.close()
	whole := &copyOf{path: path, data: w.comparable(file.data)}
	for i, line := range lines {
		if line.arrived() {
			whole.claims = append(whole.claims, claim{at: int32(line.Number - 1), line: int32(i)})
		}
	}
	if lacking, err = w.followCommits(ctx, whole); err == nil && h.Session.Pulled() {
		_, err = w.followMentions(whole, []*trailer.Mention{{Session: h.Session.ID}})
	}
	return lacking, cmp.Or(err, w.unread)
}

// arrived reports whether the line may have come from elsewhere, by git.
func (l Line) arrived() bool {
	return !l.followed && (l.Kind != timeline.Tool || len(l.Step.Moves) > 0 || shelves(l.Step))
}

// Mentioned lists the sessions that the commits behind a file's lines name. It needs no store.
func Mentioned(ctx context.Context, st *store.Store, path string) (sessions []string, err error) {
	head, err := committed(ctx, st, path)
	if head == nil || len(head.data) == 0 {
		return nil, err
	}
	commits, err := head.repo.Blame(ctx, head.commit, head.path, 0, len(head.data), false) // git stops at the last line
	for _, c := range commits {
		for _, m := range trailer.Read(c.Message) {
			sessions = append(sessions, m.Session)
		}
	}
	slices.Sort(sessions)
	return slices.Compact(sessions), err
}

// headFile is a file as the commit that is checked out has it. Its path is from the repository's top level.
type headFile struct {
	repo         *gitrepo.Repo
	commit, path string
	data         []byte
}

// committed returns nil if git does not have the project's file at path, or no commit has a trailer to follow.
func committed(ctx context.Context, st *store.Store, path string) (*headFile, error) {
	full := filepath.Join(st.Root, path)
	repo, ok := gitrepo.Find(filepath.Dir(full), st.Settings.Home)
	if !ok {
		return nil, nil
	}
	head := &headFile{repo: repo, commit: repo.Head()}
	if head.commit == "" || !trailed(ctx, st, repo, head.commit) {
		return nil, nil
	}
	var err error
	if head.path, err = filepath.Rel(repo.Top, full); err != nil {
		return nil, err
	}
	if head.data, ok, err = repo.File(ctx, head.commit, head.path); !ok {
		return nil, err
	}
	return head, nil
}

// followCommits takes lines from the disk to HEAD, from there to the commits that brought them, and on to their sessions.
func (w *walk) followCommits(ctx context.Context, file *copyOf) (lacking []string, err error) {
	st := w.h.Store
	// A file that was renamed since the last commit is known to git by an earlier name.
	names := []string{file.path}
	for _, c := range file.claims {
		if name := w.lines[c.line].Path; !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	var head *headFile
	for i := 0; head == nil && err == nil && i < len(names); i++ {
		head, err = committed(ctx, st, names[i])
	}
	if head == nil {
		return nil, err
	}
	claims, _ := divide(slices.Clone(file.claims), w.comparable(head.data), file.data)
	if len(claims) == 0 {
		return nil, nil
	}
	commits, err := head.repo.Blame(ctx, head.commit, head.path, int(claims[0].at), int(claims[len(claims)-1].at), w.versions.spaceless)
	if err != nil {
		return nil, err
	}
	answers := make(map[int]int32, len(claims))
	for _, c := range claims {
		answers[int(c.at)] = c.line
	}
	missing := map[string]bool{}
	for _, commit := range commits {
		theirs := &copyOf{commit: commit.Commit}
		for here, there := range commit.Lines {
			if line, ok := answers[here]; ok {
				theirs.claims = append(theirs.claims, claim{at: int32(there), line: line})
			}
		}
		named := trailer.Read(commit.Message)
		if len(named) == 0 || len(theirs.claims) == 0 {
			continue
		}
		slices.SortFunc(theirs.claims, byPlace)
		data, err := head.repo.Blob(ctx, commit.Commit+":"+commit.Path)
		if err != nil {
			return nil, err
		}
		theirs.data = w.comparable(data)
		theirs.path, _ = st.Rel(filepath.Join(head.repo.Top, commit.Path))
		absent, err := w.followMentions(theirs, named)
		if err != nil {
			return nil, err
		}
		for _, id := range absent {
			missing[id] = true
		}
	}
	return slices.Sorted(maps.Keys(missing)), nil
}
