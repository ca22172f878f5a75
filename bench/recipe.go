//go:build bench

package main

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"timemachine/bench/try"
)

// recipe is the usual way to snapshot: git add -A into a shadow repository.
type recipe struct {
	bench *bench
	tree  tree
	dir   string
}

func (b *bench) git(dir string, env []string, args ...string) string {
	cmd := exec.Command("git", args...)
	cmd.Dir, cmd.Env = dir, append([]string{
		"PATH=" + os.Getenv("PATH"), "HOME=" + b.work, "GIT_CONFIG_NOSYSTEM=1", "GIT_AUTHOR_NAME=bench",
		"GIT_AUTHOR_EMAIL=bench@example.com", "GIT_COMMITTER_NAME=bench", "GIT_COMMITTER_EMAIL=bench@example.com",
	}, env...)
	return strings.TrimSpace(execute(cmd).out)
}

func (b *bench) coldRecipe(t tree) *recipe {
	r := &recipe{b, t, try.Get(os.MkdirTemp(b.work, "recipe-"))}
	b.git(r.dir, nil, "init", "-q", "--bare")
	return r
}

// warmRecipe skips the first snapshot by borrowing the project's objects and index.
func (b *bench) warmRecipe(t tree) *recipe {
	r, own := b.coldRecipe(t), filepath.Join(t.root, ".git")
	try.Do(os.WriteFile(filepath.Join(r.dir, "objects", "info", "alternates"), []byte(filepath.Join(own, "objects")), 0o644))
	try.Do(os.WriteFile(filepath.Join(r.dir, "index"), try.Get(os.ReadFile(filepath.Join(own, "index"))), 0o644))
	r.first()
	return r
}

func (r *recipe) git(args ...string) string {
	return r.bench.git(r.tree.root, []string{"GIT_DIR=" + r.dir, "GIT_WORK_TREE=" + r.tree.root}, args...)
}

func (r *recipe) first() time.Duration {
	start := time.Now()
	r.git("add", "-A")
	r.git("update-ref", "HEAD", r.git("commit-tree", "-m", "step", r.git("write-tree")))
	return time.Since(start)
}

func (r *recipe) snapshot() (took time.Duration, changes string) {
	start := time.Now()
	parent := r.git("rev-parse", "HEAD")
	r.git("add", "-A")
	if now := r.git("write-tree"); now != r.git("rev-parse", "HEAD^{tree}") {
		commit := r.git("commit-tree", "-m", "step", "-p", parent, now)
		r.git("update-ref", "HEAD", commit)
		changes = r.git("diff", "--name-status", parent, commit)
	}
	return time.Since(start), changes
}

// edit times the two snapshots around one edit.
func (r *recipe) edit() time.Duration {
	r.first() // untimed: the other side's edit is not this one's to pay for
	before, _ := r.snapshot()
	r.tree.edit()
	after, changes := r.snapshot()
	if changes == "" {
		try.Do(errors.New("the recipe missed an edit"))
	}
	return before + after
}
