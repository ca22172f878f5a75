package commits

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"timemachine/internal/base/disk"
	"timemachine/internal/base/fail"
	"timemachine/internal/base/shell"
)

// The refs of a bundle. The second carries the two trees by which the index is brought along.
const (
	commitsRef = "refs/heads/tm-commits"
	indexRef   = "refs/tm/index"
)

// deliver writes the commits to a file in a new folder, and words the line that takes them in.
func (m *maker) deliver(ctx context.Context, r *Result) (err error) {
	var is, next tree
	if !m.Mbox {
		if is, next, err = m.staged(ctx); err != nil {
			return err
		}
	}
	// HEAD and the last commit are the two trees, unless there is no HEAD or the index differs from it.
	var extra []*Commit
	if len(is) > 0 || r.Base == "" {
		extra = []*Commit{{files: is}, {files: tree{}}}
		for _, c := range r.Commits {
			maps.Copy(extra[1].files, c.files)
		}
		maps.Copy(extra[1].files, next)
	}
	if err := m.write(ctx, r.Commits, extra); err != nil {
		return err
	}
	if r.Dir, err = os.MkdirTemp("", "tm-commits-"); err != nil {
		return err
	}
	if m.Mbox {
		err = m.writeMbox(ctx, r)
	} else {
		err = m.writeBundle(ctx, r, extra)
	}
	if err != nil {
		os.RemoveAll(r.Dir)
	}
	return err
}

// write makes two runs of commits on top of HEAD, and fills in their ids.
func (m *maker) write(ctx context.Context, commits, index []*Commit) error {
	author, errAuthor := m.git.ask(ctx, "var", "GIT_AUTHOR_IDENT")
	committer, errCommitter := m.git.ask(ctx, "var", "GIT_COMMITTER_IDENT")
	if cmp.Or(errAuthor, errCommitter) != nil {
		return fail.New("git does not know your name and address, which the commits need").
			Hint("set them with: git config --global user.name NAME && git config --global user.email ADDRESS")
	}
	stream, err := os.Create(filepath.Join(m.git.dir, "stream"))
	if err != nil {
		return err
	}
	defer stream.Close()
	out := bufio.NewWriter(stream)
	all, folders := slices.Concat(commits, index), m.git.foldersWith(m.tip)
	for i, c := range all {
		ref := commitsRef
		if i >= len(commits) {
			ref = indexRef
		}
		fmt.Fprintf(out, "commit %s\nmark :%d\nauthor %s\ncommitter %s\ndata %d\n%s\n", ref, i+1, author, committer, len(c.message), c.message)
		if (i == 0 || i == len(commits)) && m.git.head != "" {
			fmt.Fprintf(out, "from %s\n", m.git.head)
		}
		// Removals come first, since a file may take a folder's name.
		for path, f := range c.files {
			if f.IsZero() && (ref == commitsRef || !folders[path]) {
				fmt.Fprintf(out, "D %s\n", quote(m.git.prefix+path))
			}
		}
		for path, f := range c.files {
			if !f.IsZero() {
				data := m.read(f.ID)
				fmt.Fprintf(out, "M %o inline %s\ndata %d\n%s\n", uint32(f.Mode), quote(m.git.prefix+path), len(data), data)
			}
		}
		fmt.Fprintf(out, "\nget-mark :%d\n", i+1)
	}
	if err := cmp.Or(m.err, out.Flush()); err != nil {
		return err
	}
	if _, err := stream.Seek(0, 0); err != nil {
		return err
	}
	ids, err := m.git.run(ctx, stream, "fast-import", "--quiet")
	if err != nil {
		return err
	}
	for i, id := range strings.Fields(string(ids)) {
		all[i].ID = id
	}
	return nil
}

func (m *maker) writeMbox(ctx context.Context, r *Result) error {
	args := []string{"format-patch", "--stdout", "--binary", "--keep-subject", "--no-signature", "--root", commitsRef}
	if r.Base != "" {
		args = append(args, "^"+r.Base)
	}
	patches, err := m.git.run(ctx, nil, args...)
	if err != nil {
		return err
	}
	r.File, r.LFS = filepath.Join(r.Dir, "commits.mbox"), len(m.newLFSObjects(r)) > 0
	return os.WriteFile(r.File, patches, 0o600)
}

func (m *maker) writeBundle(ctx context.Context, r *Result, index []*Commit) error {
	r.File = filepath.Join(r.Dir, "commits.bundle")
	tip := r.Commits[len(r.Commits)-1].ID
	args, from, to := []string{"bundle", "create", "--quiet", r.File, commitsRef}, r.Base, tip
	if index != nil {
		args, from, to = append(args, indexRef), index[0].ID, index[1].ID
	}
	if r.Base != "" {
		args = append(args, "^"+r.Base)
	}
	if _, err := m.git.run(ctx, nil, args...); err != nil {
		return err
	}
	git := func(args ...string) string {
		return shell.Join(append([]string{"git", "-C", m.git.repo.Top}, args...))
	}
	// Another branch may stand at the same commit.
	where, check := "a detached HEAD", git("rev-parse", "--symbolic-full-name", "HEAD")+" | grep -qx HEAD"
	if ref, _ := m.git.ask(ctx, "symbolic-ref", "--quiet", "HEAD"); ref != "" { // it fails for a detached one
		where, check = strings.TrimPrefix(ref, "refs/heads/"), git("symbolic-ref", "-q", "HEAD")+" | "+shell.Join([]string{"grep", "-qxF", ref})
	}
	line := []string{check + " || ! " + shell.Join([]string{"echo", "These commits are for " + where}) + " >&2", git("bundle", "unbundle", r.File) + " >/dev/null"}
	for _, name := range m.newLFSObjects(r) {
		kept := filepath.Join(r.Dir, name)
		if err := os.MkdirAll(filepath.Dir(kept), 0o777); err != nil {
			return err
		}
		if err := os.Rename(filepath.Join(m.git.dir, "lfs", name), kept); err != nil {
			return err
		}
		r.LFS = true
	}
	if r.LFS {
		line = append(line, shell.Join([]string{"mkdir", "-p", m.lfsStorage()}), shell.Join([]string{"cp", "-Rf", filepath.Join(r.Dir, "objects"), m.lfsStorage()}))
	}
	// The dry run fails if the index is locked or has changed in the same files, and update-ref if HEAD has moved.
	const abbreviated = 12
	from, to = from[:abbreviated], to[:abbreviated]
	r.Take = strings.Join(append(line, git("read-tree", "-n", "-i", "-m", from, to),
		git("update-ref", "-m", "tm commits", "HEAD", tip, r.Base), git("read-tree", "-i", "-m", from, to)), " && ")
	return nil
}

func (m *maker) lfsStorage() string {
	storage := cmp.Or(m.git.config["lfs.storage"], "lfs")
	if filepath.IsAbs(storage) {
		return storage
	}
	return filepath.Join(m.git.repo.CommonDir, storage)
}

var lfsObject = regexp.MustCompile(`(?m)^oid sha256:([0-9a-f]{64})$`)

// newLFSObjects names the objects that the LFS filter made for the commits, and that the user's repository lacks.
func (m *maker) newLFSObjects(r *Result) (names []string) {
	for _, c := range r.Commits {
		for path, f := range c.files {
			if f.IsZero() || m.git.attributes[path]["filter"] == "" {
				continue
			}
			pointer := m.read(f.ID)
			if found := lfsObject.FindSubmatch(pointer); found != nil && bytes.HasPrefix(pointer, []byte("version ")) {
				oid := string(found[1])
				name := filepath.Join("objects", oid[:2], oid[2:4], oid)
				if disk.Exists(filepath.Join(m.git.dir, "lfs", name)) && !disk.Exists(filepath.Join(m.lfsStorage(), name)) {
					names = append(names, name)
				}
			}
		}
	}
	return set(names)
}
