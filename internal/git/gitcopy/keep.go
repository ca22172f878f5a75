package gitcopy

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"timemachine/internal/base/disk"
	"timemachine/internal/base/parallel"
)

// Checkout is where a repository stands. With no Branch, it is detached.
type Checkout struct{ Head, Branch string }

// Keep is Make for a repository that a person goes on working in. It borrows nothing, and has
// the original's settings, hooks and stash. It is on the branch that was checked out at the given time.
// An empty head is the time before the first commit.
// If top holds only the folder part of the files, git writes the rest as head has them.
func (s *Source) Keep(ctx context.Context, top, part, head string, at time.Time) (Checkout, error) {
	if head != "" && !s.Has(ctx, head) {
		head = s.head
	}
	branch, known := s.BranchAt(head, at)
	switch {
	case head == "":
		branch = cmp.Or(branch, s.branch, "refs/heads/main")
	case !known:
		branch = s.branchThrough(ctx, head)
	}
	files := map[string][]byte{"config": config(s.settings, s.kept)}
	for line := range strings.Lines(s.ask(ctx, "for-each-ref", "--format=%(refname) %(symref)", "refs/remotes/*/HEAD")) {
		if names := strings.Fields(line); len(names) == 2 {
			files[names[0]] = []byte("ref: " + names[1] + "\n")
		}
	}
	if err := s.create(top, head, branch, files); err != nil {
		return Checkout{}, err
	}
	var err error
	if head == "" {
		_, err = inCopy(ctx, top, nil, "update-ref", "-d", branch)
	}
	dir := filepath.Join(top, ".git")
	for _, name := range []string{"hooks", "lfs/objects", "logs/refs/stash"} {
		err = errors.Join(err, copyMissing(ctx, filepath.Join(s.CommonDir, name), filepath.Join(dir, name), nil))
	}
	// core.hooksPath may name another folder of the repository's.
	for entry := range strings.SplitSeq(s.settings, "\x00") {
		if hooks, ok := strings.CutPrefix(entry, "core.hookspath\n"); ok {
			if name, ok := strings.CutPrefix(s.ownHooks(hooks), ".git/"); ok && filepath.IsLocal(name) {
				err = errors.Join(err, copyMissing(ctx, filepath.Join(s.CommonDir, name), filepath.Join(dir, name), nil))
			}
		}
	}
	for _, objects := range lenders(s.Objects, nil) {
		err = errors.Join(err, copyMissing(ctx, objects, filepath.Join(dir, "objects"), summary))
	}
	if err == nil {
		err = s.fillIndex(ctx, top, "", head)
	}
	if err == nil {
		err = s.fillRest(ctx, top, part)
	}
	return Checkout{head, strings.TrimPrefix(branch, "refs/heads/")}, err
}

// fillRest leaves out what a sparse checkout does, and writes the files outside part.
func (s *Source) fillRest(ctx context.Context, top, part string) (err error) {
	git := func(stdin []byte, args ...string) (out []byte) {
		if err == nil {
			out, err = inCopy(ctx, top, stdin, args...)
		}
		return out
	}
	sparse := map[string]bool{}
	for entry := range strings.SplitSeq(s.ask(ctx, "ls-files", "-t", "-z"), "\x00") {
		if path, ok := strings.CutPrefix(entry, "S "); ok {
			sparse[path] = true
		}
	}
	if len(sparse) == 0 && part == "" {
		return nil
	}
	var skipped, rest bytes.Buffer
	for path := range strings.SplitSeq(string(git(nil, "ls-files", "-z")), "\x00") {
		if sparse[path] {
			skipped.WriteString(path + "\x00")
		} else if path != "" && part != "" && !strings.HasPrefix(path+"/", part+"/") {
			rest.WriteString(path + "\x00")
		}
	}
	git(skipped.Bytes(), "update-index", "--skip-worktree", "-z", "--stdin")
	git(rest.Bytes(), "checkout-index", "-z", "--stdin")
	return err
}

// layout matches the settings that describe the original's own files. What it includes is already in the list.
var layout = regexp.MustCompile(`^(core\.(repositoryformatversion|bare|worktree|sparsecheckout.*)|index\.sparse|extensions\.(worktreeconfig|refstorage|relativeworktrees)|include(if)?\..*)$`)

// kept keeps all other settings. A remote on this disk is still found from another folder.
func (s *Source) kept(key, value string, set func(name, value string)) {
	name := key[strings.LastIndexByte(key, '.')+1:]
	if strings.HasPrefix(key, "remote.") && strings.HasSuffix(name, "url") && value != "" && !filepath.IsAbs(value) && disk.Exists(filepath.Join(s.Top, value)) {
		value = filepath.Join(s.Top, value)
	}
	if key == "core.hookspath" {
		value = s.ownHooks(value)
	}
	if !layout.MatchString(key) {
		set(name, value)
	}
}

// ownHooks makes a folder of hooks in the original the copy's own, or tools that install hooks would write there.
func (s *Source) ownHooks(dir string) string {
	if !filepath.IsAbs(dir) {
		return dir
	}
	resolved, err := filepath.EvalSymlinks(dir)
	if err != nil {
		resolved = dir
	}
	if rest, err := filepath.Rel(s.CommonDir, resolved); err == nil && filepath.IsLocal(rest) {
		return filepath.Join(".git", rest)
	}
	if rest, err := filepath.Rel(s.Top, resolved); err == nil && filepath.IsLocal(rest) {
		return rest
	}
	return dir
}

// lenders adds a folder of objects to a list, with all that it borrows from.
func lenders(objects string, list []string) []string {
	objects, err := filepath.EvalSymlinks(objects)
	if err != nil || slices.Contains(list, objects) {
		return list
	}
	list = append(list, objects)
	alternates, _ := disk.ReadSmall(filepath.Join(objects, "info", "alternates")) // most have none
	for line := range strings.SplitSeq(string(alternates), "\n") {
		if !filepath.IsAbs(line) {
			line = filepath.Join(objects, line)
		}
		list = lenders(line, list)
	}
	return list
}

// summary matches what describes one folder of objects, or is unfinished.
var summary = regexp.MustCompile(`^info/|multi-pack-index|tmp[_-]`)

// copyMissing copies a file, or those of a folder that to lacks, following symlinks to files.
func copyMissing(ctx context.Context, from, to string, leave *regexp.Regexp) error {
	from, err := filepath.EvalSymlinks(from)
	if err != nil {
		return nil // there is nothing to copy
	}
	var names []string
	err = filepath.WalkDir(from, func(path string, entry fs.DirEntry, err error) error {
		if name := strings.TrimPrefix(path[len(from):], "/"); err == nil && !entry.IsDir() && (leave == nil || !leave.MatchString(name)) {
			names = append(names, name)
		}
		return err
	})
	if err != nil {
		return err
	}
	return parallel.Each(ctx, names, func(_ context.Context, name string) error {
		from, to := filepath.Join(from, name), filepath.Join(to, name)
		info, err := os.Stat(from)
		if err != nil && leave == nil || err == nil && !info.Mode().IsRegular() || disk.Exists(to) {
			return nil // a hook's link may lead nowhere, but an object that went was repacked meanwhile
		}
		if err == nil {
			err = errors.Join(os.MkdirAll(filepath.Dir(to), 0o755), disk.Clone(from, to), os.Chmod(to, info.Mode().Perm()))
		}
		return err
	})
}
