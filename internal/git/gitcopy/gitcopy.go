// Package gitcopy gives a copy of a work tree a repository of its own, with the
// original's history and refs, at a chosen commit. It only reads the original.
package gitcopy

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"timemachine/internal/base/disk"
	"timemachine/internal/git/gitcmd"
	"timemachine/internal/git/gitrepo"
)

// Source is a repository as it was when it was read.
type Source struct {
	*gitrepo.Repo
	// Objects is the folder from which a new repository borrows its objects. It is the
	// original's, where git refreshes the time of an object that it is asked to store again.
	Objects string

	head, branch         string
	refs, config, staged []byte
}

// Read takes in the refs, the settings and the newly staged files.
func Read(ctx context.Context, repo *gitrepo.Repo) (*Source, error) {
	s := &Source{Repo: repo, Objects: filepath.Join(repo.CommonDir, "objects"), head: repo.Head()}
	refs, refsErr := s.git(ctx, "for-each-ref", "--format=%(objectname) %(refname)")
	list, configErr := s.git(ctx, "config", "--local", "--includes", "--list", "-z")
	if err := cmp.Or(refsErr, configErr); err != nil {
		return nil, err
	}
	s.refs, s.config, s.branch = refs, config(string(list)), s.ask(ctx, "symbolic-ref", "-q", "HEAD")
	staged := []string{"ls-files", "-z"}
	if s.head != "" {
		staged = []string{"diff-index", "--cached", "--diff-filter=A", "--name-only", "-z", s.head}
	}
	var err error
	s.staged, err = s.git(ctx, staged...)
	return s, err
}

// Has reports whether id is a commit of the repository.
func (s *Source) Has(ctx context.Context, id string) bool {
	return id != "" && (id == s.head || s.ask(ctx, "rev-parse", "-q", "--verify", "--end-of-options", id+"^{commit}") == id)
}

// Submodule returns the commit that head pins at path. For today's head it is "",
// since what is checked out in the submodule says more.
func (s *Source) Submodule(ctx context.Context, head, path string) string {
	if head == "" || head == s.head {
		return ""
	}
	return s.ask(ctx, "rev-parse", "-q", "--verify", "--end-of-options", head+":"+path)
}

// Make creates top/.git at the commit head, or at today's if there is no such commit.
// It writes none of the work tree's files, which should be in place. If top holds only
// the folder part of them, git is told not to miss the rest.
func (s *Source) Make(ctx context.Context, top, part, head string) error {
	if !s.Has(ctx, head) {
		head = s.head
	}
	dir := filepath.Join(top, ".git")
	if err := os.Mkdir(dir, 0o755); err != nil {
		return err
	}
	files := map[string][]byte{
		"HEAD": []byte(head + "\n"), "config": s.config, "packed-refs": s.refs,
		"objects/info/alternates": []byte(s.Objects + "\n"),
	}
	for _, name := range []string{"shallow", "info/exclude", "info/attributes"} {
		if data, err := disk.ReadSmall(filepath.Join(s.CommonDir, name)); err == nil {
			files[name] = data
		}
	}
	if s.onBranch(ctx, head) {
		files["HEAD"] = []byte("ref: " + s.branch + "\n")
		if head != "" {
			files[s.branch] = []byte(head + "\n")
		}
	}
	for _, name := range []string{"refs/heads", "refs/tags", "objects/pack", "hooks"} {
		if err := os.MkdirAll(filepath.Join(dir, name), 0o755); err != nil {
			return err
		}
	}
	for name, data := range files {
		path := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o755), os.WriteFile(path, data, 0o644)); err != nil {
			return err
		}
	}
	return s.fillIndex(ctx, top, part, head)
}

// onBranch reports whether today's branch has passed through head.
func (s *Source) onBranch(ctx context.Context, head string) bool {
	return s.branch != "" && (head == s.head || s.ask(ctx, "merge-base", head, s.head) == head)
}

// fillIndex lists head's files. What was staged then is known only while HEAD has not moved.
func (s *Source) fillIndex(ctx context.Context, top, part, head string) (err error) {
	git := func(stdin []byte, args ...string) (out []byte) {
		if err == nil {
			out, err = gitcmd.Run(ctx, top, bytes.NewReader(stdin), append([]string{"--git-dir=.git", "--work-tree=."}, args...)...)
		}
		return out
	}
	if head != "" {
		git(nil, "read-tree", head)
	}
	if head == s.head {
		var staged []byte
		for path := range strings.SplitSeq(string(s.staged), "\x00") {
			if info, err := os.Lstat(filepath.Join(top, path)); err == nil && !info.IsDir() {
				staged = append(staged, path+"\x00"...)
			}
		}
		if len(staged) > 0 {
			git(staged, "update-index", "--add", "--replace", "-z", "--stdin")
		}
	}
	if part != "" {
		git(git(nil, "ls-files", "-z", "--", ":(exclude,literal)"+part), "update-index", "--skip-worktree", "-z", "--stdin")
	}
	return err
}

func (s *Source) git(ctx context.Context, args ...string) ([]byte, error) {
	return gitcmd.Run(ctx, s.Top, nil, append([]string{"--git-dir=" + s.GitDir, "--work-tree=" + s.Top, "-c", "protocol.allow=never"}, args...)...)
}

// ask returns git's answer, or "" if it has none.
func (s *Source) ask(ctx context.Context, args ...string) string {
	out, _ := s.git(ctx, args...)
	return strings.TrimSpace(string(out))
}

// carried matches the settings that start no program and move no file of the repository.
var carried = regexp.MustCompile(`^(core\.(filemode|ignorecase|symlinks|precomposeunicode|autocrlf|eol|abbrev|quotepath|excludesfile)|` +
	`extensions\.objectformat|user\.(name|email)|remote\..+\.(url|fetch)|branch\..+\.(remote|merge)|submodule\..+\.(url|active))$`)

// config turns git's list of settings into a file. A remote may be the original, so none can be pushed to.
func config(list string) []byte {
	quote := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`).Replace
	text := []byte("[core]\n\trepositoryformatversion = 1\n\tbare = false\n")
	for entry := range strings.SplitSeq(list, "\x00") {
		key, value, given := strings.Cut(entry, "\n")
		if !carried.MatchString(key) {
			continue
		}
		if !given {
			value = "true"
		}
		dot := strings.LastIndexByte(key, '.')
		section, name := key[:dot], key[dot+1:]
		if kind, sub, ok := strings.Cut(section, "."); ok {
			section = kind + ` "` + quote(sub) + `"`
		}
		text = fmt.Appendf(text, "[%s]\n\t%s = \"%s\"\n", section, name, quote(value))
		if strings.HasPrefix(key, "remote.") && name == "url" {
			text = append(text, "\tpushurl = "+os.DevNull+"\n"...)
		}
	}
	return text
}
