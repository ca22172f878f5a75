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

	head, branch, settings string
	refs, staged           []byte
}

// Read takes in the refs, the settings and the newly staged files.
func Read(ctx context.Context, repo *gitrepo.Repo) (*Source, error) {
	s := &Source{Repo: repo, Objects: filepath.Join(repo.CommonDir, "objects"), head: repo.Head()}
	refs, refsErr := s.git(ctx, "for-each-ref", "--format=%(objectname) %(refname)")
	list, configErr := s.git(ctx, "config", "--local", "--includes", "--list", "-z")
	if err := cmp.Or(refsErr, configErr); err != nil {
		return nil, err
	}
	s.refs, s.settings, s.branch = refs, string(list), s.ask(ctx, "symbolic-ref", "-q", "HEAD")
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
	files := map[string][]byte{"config": config(s.settings, confined), "objects/info/alternates": []byte(s.Objects + "\n")}
	if err := s.create(top, head, s.branchThrough(ctx, head), files); err != nil {
		return err
	}
	return s.fillIndex(ctx, top, part, head)
}

// create writes top/.git but for its objects and index. With no branch, HEAD is detached.
func (s *Source) create(top, head, branch string, files map[string][]byte) error {
	dir := filepath.Join(top, ".git")
	files["HEAD"], files["packed-refs"] = []byte(head+"\n"), s.refs
	for _, name := range []string{"shallow", "info/exclude", "info/attributes"} {
		if data, err := disk.ReadSmall(filepath.Join(s.CommonDir, name)); err == nil {
			files[name] = data
		}
	}
	if branch != "" {
		files["HEAD"] = []byte("ref: " + branch + "\n")
		if head != "" {
			files[branch] = []byte(head + "\n")
		}
	}
	if err := os.Mkdir(dir, 0o755); err != nil {
		return err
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
	return nil
}

// branchThrough returns today's branch if it has passed through head.
func (s *Source) branchThrough(ctx context.Context, head string) string {
	if head == s.head || s.ask(ctx, "merge-base", head, s.head) == head {
		return s.branch
	}
	return ""
}

// fillIndex lists head's files. What was staged then is known only while HEAD has not moved.
func (s *Source) fillIndex(ctx context.Context, top, part, head string) (err error) {
	git := func(stdin []byte, args ...string) (out []byte) {
		if err == nil {
			out, err = inCopy(ctx, top, stdin, args...)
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

func inCopy(ctx context.Context, top string, stdin []byte, args ...string) ([]byte, error) {
	return gitcmd.Run(ctx, top, bytes.NewReader(stdin), append([]string{"--git-dir=.git", "--work-tree=.", "-c", "protocol.allow=never"}, args...)...)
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

// confined keeps what is carried. A remote may be the original, so none can be pushed to.
func confined(key, value string, set func(name, value string)) {
	if name := key[strings.LastIndexByte(key, '.')+1:]; carried.MatchString(key) {
		set(name, value)
		if strings.HasPrefix(key, "remote.") && name == "url" {
			set("pushurl", os.DevNull)
		}
	}
}

// config turns git's list of settings into a file. For each, choose sets what its section is to get.
func config(list string, choose func(key, value string, set func(name, value string))) []byte {
	quote := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`).Replace
	text := []byte("[core]\n\trepositoryformatversion = 1\n\tbare = false\n")
	for entry := range strings.SplitSeq(list, "\x00") {
		key, value, given := strings.Cut(entry, "\n")
		if key == "" {
			continue
		}
		if !given {
			value = "true"
		}
		section := key[:max(0, strings.LastIndexByte(key, '.'))]
		if kind, sub, ok := strings.Cut(section, "."); ok {
			section = kind + ` "` + quote(sub) + `"`
		}
		choose(key, value, func(name, value string) {
			text = fmt.Appendf(text, "[%s]\n\t%s = \"%s\"\n", section, name, quote(value))
		})
	}
	return text
}
