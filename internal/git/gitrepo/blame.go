package gitrepo

import (
	"bytes"
	"context"
	"fmt"
	"strconv"
	"strings"

	"timemachine/internal/git/gitcmd"
)

// Blamed is the lines of a file that one commit brought.
type Blamed struct {
	Commit, Message string
	// Path is what the commit calls the file, from the top level.
	Path string
	// Lines maps a line's index in the file that was blamed to its index in the commit's.
	Lines map[int]int
}

// File returns a path's content as a commit has it, with no filter run; found is false if it has no such file.
func (r *Repo) File(ctx context.Context, commit, path string) (data []byte, found bool, err error) {
	out, err := r.git(ctx, "--literal-pathspecs", "ls-tree", "-z", commit, "--", path)
	entry := strings.Fields(string(out))
	if err != nil || len(entry) < 3 || entry[1] != "blob" {
		return nil, false, err
	}
	data, err = r.Blob(ctx, entry[2])
	return data, err == nil, err
}

// Blame says which commits brought the lines at indexes first to last of a commit's file.
func (r *Repo) Blame(ctx context.Context, commit, path string, first, last int, ignoreSpace bool) ([]*Blamed, error) {
	args := []string{"-c", "core.quotePath=true", "blame", "--incremental", "--no-textconv", "--no-ignore-revs-file", fmt.Sprintf("-L%d,%d", first+1, last+1)}
	if ignoreSpace {
		args = append(args, "-w")
	}
	out, err := r.git(ctx, append(args, commit, "--", path)...)
	if err != nil {
		return nil, err
	}
	var all []*Blamed
	byName := map[[2]string]*Blamed{}
	var id string
	var there, here, count int
	for line := range strings.Lines(string(out)) {
		// Each run of lines begins with its commit and place, and ends with its file's name.
		if id == "" {
			if _, err := fmt.Sscan(line, &id, &there, &here, &count); err != nil {
				return nil, fmt.Errorf("git blame printed %q: %w", line, err)
			}
		} else if name, ok := strings.CutPrefix(strings.TrimSuffix(line, "\n"), "filename "); ok {
			if unquoted, err := strconv.Unquote(name); err == nil && name[0] == '"' {
				name = unquoted
			}
			key := [2]string{id, name}
			if byName[key] == nil {
				byName[key] = &Blamed{Commit: id, Path: name, Lines: map[int]int{}}
				all = append(all, byName[key])
			}
			for i := range count {
				byName[key].Lines[here-1+i] = there - 1 + i
			}
			id = ""
		}
	}
	return all, r.readMessages(ctx, all)
}

func (r *Repo) readMessages(ctx context.Context, all []*Blamed) error {
	var ids bytes.Buffer
	for _, b := range all {
		ids.WriteString(b.Commit + "\n")
	}
	out, err := gitcmd.Run(ctx, r.Top, &ids, "--git-dir="+r.GitDir, "-c", "protocol.allow=never",
		"rev-list", "--no-walk", "--stdin", "--encoding=UTF-8", "--format=%B%x00")
	messages := map[string]string{}
	for record := range strings.SplitSeq(string(out), "\x00\n") {
		id, message, _ := strings.Cut(strings.TrimPrefix(record, "commit "), "\n")
		messages[id] = message
	}
	for _, b := range all {
		b.Message = messages[b.Commit]
	}
	return err
}

// AnyMessageHas reports whether a commit up to head has the text in its message, in any letter case.
// It passes over the commits up to known, if that is one.
func (r *Repo) AnyMessageHas(ctx context.Context, text, head, known string) (bool, error) {
	args := []string{"rev-list", "-1", "--ignore-missing", "--fixed-strings", "--regexp-ignore-case", "--grep=" + text, head}
	if isObjectID(known) {
		args = append(args, "^"+known)
	}
	out, err := r.git(ctx, append(args, "--")...)
	return len(out) > 0, err
}

// Remotes lists the names of the repository's remotes.
func (r *Repo) Remotes(ctx context.Context) ([]string, error) {
	out, err := r.git(ctx, "remote")
	return strings.Fields(string(out)), err
}
