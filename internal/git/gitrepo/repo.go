// Package gitrepo reads a user's repository from its files. It never writes there,
// and starts git only for changed settings and for formats that it does not know.
// GIT_DIR, GIT_INDEX_FILE and GIT_WORK_TREE have no effect.
package gitrepo

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"timemachine/internal/base/disk"
	"timemachine/internal/base/textfile"
	"timemachine/internal/git/gitcmd"
)

// Repo is a work tree and the folders where git keeps its state.
type Repo struct {
	Top       string // the work tree's top level
	GitDir    string // holds HEAD and the index
	CommonDir string // holds what all worktrees share
}

// At returns the repository whose top level is dir. A .git that git would not
// accept, such as an empty folder, is no repository.
func At(dir string) (*Repo, bool) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, false
	}
	r := &Repo{Top: dir, GitDir: filepath.Join(dir, ".git")}
	info, err := os.Stat(r.GitDir)
	if err != nil {
		return nil, false
	}
	if !info.IsDir() {
		target, ok := strings.CutPrefix(readLine(r.GitDir), "gitdir: ")
		if !ok {
			return nil, false
		}
		r.GitDir = realPath(relativeTo(dir, target))
	}
	r.CommonDir = r.GitDir
	if common := readLine(filepath.Join(r.GitDir, "commondir")); common != "" {
		r.CommonDir = realPath(relativeTo(r.GitDir, common))
	}
	head := r.looseRef("HEAD")
	if _, symbolic := refTarget(head); !symbolic && !isObjectID(head) {
		return nil, false
	}
	if !disk.IsFolder(filepath.Join(r.CommonDir, "objects")) || !disk.IsFolder(filepath.Join(r.CommonDir, "refs")) {
		return nil, false
	}
	return r, true
}

// Find returns the nearest repository at or above dir. It stops short of home
// and of "/", so a .git in either is never used.
func Find(dir, home string) (*Repo, bool) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, false
	}
	homeInfo, _ := os.Stat(home) // without a home, only "/" ends the climb
	for ; dir != "/"; dir = filepath.Dir(dir) {
		if info, err := os.Stat(dir); err == nil && os.SameFile(info, homeInfo) {
			break
		}
		if r, ok := At(dir); ok {
			return r, true
		}
	}
	return nil, false
}

// Linked reports whether r was made by "git worktree add".
func (r *Repo) Linked() bool { return r.GitDir != r.CommonDir }

// InfoExclude returns the path of the exclude file that all worktrees share.
func (r *Repo) InfoExclude() string { return filepath.Join(r.CommonDir, "info", "exclude") }

// git runs a command that only reads, and may not fetch what a partial clone lacks.
func (r *Repo) git(ctx context.Context, args ...string) ([]byte, error) {
	where := []string{"--git-dir=" + r.GitDir, "--work-tree=" + r.Top, "-c", "protocol.allow=never"}
	return gitcmd.Run(ctx, r.Top, nil, append(where, args...)...)
}

// openRegular opens a regular file, without waiting if it is a FIFO instead.
func openRegular(path string) (*os.File, int64, error) {
	f, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, 0, err
	}
	info, err := f.Stat()
	if err == nil && !info.Mode().IsRegular() {
		err = fmt.Errorf("%q is not a regular file: %w", path, fs.ErrInvalid)
	}
	if err != nil {
		_ = f.Close()
		return nil, 0, err
	}
	return f, info.Size(), nil
}

// readText returns a file's text, or "" if it is unreadable or over limit bytes.
func readText(path string, limit int64) string {
	text, _ := textfile.Read(path, limit, 0)
	return text
}

// maxLine bounds a line that holds one path or one ref.
const maxLine = 16 << 10

func readLine(path string) string { return strings.TrimRight(readText(path, maxLine), "\r\n") }

// relativeTo joins without cleaning, because ".." after a symlink is not lexical.
func relativeTo(dir, path string) string {
	if filepath.IsAbs(path) {
		return path
	}
	return dir + "/" + path
}

func realPath(path string) string {
	if resolved, err := disk.RealPath(path); err == nil {
		return resolved
	}
	return path
}
