// Package fork makes a second folder to work in from a step, and the session that goes on there.
// It only reads the project.
package fork

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"timemachine/internal/base/disk"
	"timemachine/internal/base/fail"
	"timemachine/internal/engine/checkout"
	"timemachine/internal/engine/relocate"
	"timemachine/internal/engine/snapshot"
	"timemachine/internal/engine/store"
	"timemachine/internal/git/gitcopy"
	"timemachine/internal/git/gitrepo"
	"timemachine/internal/session/history"
	"timemachine/internal/session/origin"
	"timemachine/internal/session/timeline"
)

// stagePrefix begins the name that a fork's folder has until it is whole. A flock on the folder says that it is in use.
const stagePrefix = ".tm-fork-unfinished-"

// Options says where a fork goes and what it gets.
type Options struct {
	// Dir is new or empty. Without it, the fork gets a free name beside the project.
	Dir       string
	NoIgnored bool
	// Progress, if set, is told how many ignored files are copied, one call at a time.
	Progress func(done, total int)
	// Converse forks the conversation for the project at root, once all its files are ready to take that name.
	// It returns the id under which the agent will report, or "" if the conversation starts fresh, and the command that starts it.
	Converse func(root string) (session string, resume []string)
}

// Folder is a fork that was made.
type Folder struct {
	// Top is the folder that was named, and Root the project in it. They differ for a project below its repository's top level.
	Top, Root string
	Session   string
	Files     int
	// Ignored counts the files that were copied as they are now.
	Ignored int
	// Repointed lists those in which the original's path became the fork's.
	Repointed []string
	// Git is nil for a project without it.
	Git *gitcopy.Checkout
	// Notes name the paths that are not as the step had them, or that lead back to the original.
	Notes []timeline.Skip
}

type maker struct {
	Folder
	Options
	from  *store.Store
	state *history.State
	repo  *gitrepo.Repo
	move  relocate.Move
	// part is the project's path from its repository's top level. stage stands for Top, and staged for Root.
	part, stage, staged string
	nested              []*gitrepo.Repo
	made                origin.Made
	// modes are those of the folders that stay writable until all is in them.
	modes map[string]fs.FileMode
}

// Make forks the project at a state. The folder gets its name last, by one rename.
func Make(ctx context.Context, from *store.Store, state *history.State, o Options) (*Folder, error) {
	m := &maker{Options: o, from: from, state: state, made: origin.Made{NoIgnored: o.NoIgnored}, modes: map[string]fs.FileMode{}}
	if err := m.place(); err != nil {
		return nil, err
	}
	lock, err := m.openStage()
	if err != nil {
		return nil, fail.New("cannot make a folder in %q: %w", filepath.Dir(m.Top), err).Hint("name another place for the fork")
	}
	defer lock.Close()
	if err := m.build(ctx); err != nil {
		if ctx.Err() != nil {
			err = errors.New("interrupted")
		}
		return nil, errors.Join(fail.New("no fork was made: %w", err), discard(from, m.stage, m.staged))
	}
	return &m.Folder, m.settle()
}

// place chooses the folder, and refuses one that will not do.
func (m *maker) place() error {
	top := m.from.Root
	if repo, ok := m.from.Repo(); ok {
		m.repo, top, m.part = repo, repo.Top, strings.TrimPrefix(m.from.Root[len(repo.Top):], "/")
	}
	dir := m.Dir
	if dir == "" {
		// A linked worktree may lie inside the main one, which should not gain a folder.
		if m.repo != nil && m.repo.Linked() && filepath.Base(m.repo.CommonDir) == ".git" && snapshot.Within(top, filepath.Dir(m.repo.CommonDir)) {
			top = filepath.Dir(m.repo.CommonDir)
		}
		name := fmt.Sprintf("%s-fork-%d", top, m.state.Step.N)
		dir = name
		for n := 2; disk.Exists(dir); n++ {
			dir = fmt.Sprintf("%s-%d", name, n)
		}
	}
	m.Top = store.Resolve(dir)
	m.Root = filepath.Join(m.Top, m.part)
	m.move = relocate.Move{From: m.from.Root, To: m.Root}
	if err := checkout.Check(m.from, m.Top); err != nil {
		return err
	}
	if m.repo != nil && (snapshot.Within(m.Top, m.repo.Top) || snapshot.Within(m.Top, m.repo.CommonDir)) {
		return fail.Refused("%q is inside the project's repository; nothing was written", m.Top).Hint("name a folder outside it")
	}
	if workspace, ok := store.Workspace(m.from.Settings, m.Top); ok {
		return fail.Refused("%q is inside the workspace %q; nothing was written", m.Top, workspace).Hint("name a folder outside it")
	}
	if off := store.At(m.from.Settings, m.Root).Off; off != "" {
		return fail.Refused("a fork in %q could not be recorded: %s", m.Top, off).Hint("name another folder")
	}
	return nil
}

// openStage makes the folder that will be renamed, and removes those that killed forks left beside it.
func (m *maker) openStage() (lock *os.File, err error) {
	parent := filepath.Dir(m.Top)
	if err := os.MkdirAll(parent, 0o777); err != nil {
		return nil, err
	}
	for _, old := range disk.List(parent) {
		if !strings.HasPrefix(filepath.Base(old), stagePrefix) {
			continue
		}
		// A new and empty one may be about to be locked.
		if info, err := os.Lstat(old); err == nil && (time.Since(info.ModTime()) > time.Minute || len(disk.List(old)) > 0) {
			if lock, err := lockFolder(old); err == nil {
				_ = discard(m.from, old, filepath.Join(old, m.part)) // it may be another user's
				_ = lock.Close()
			}
		}
	}
	if m.stage, err = os.MkdirTemp(parent, stagePrefix); err != nil {
		return nil, err
	}
	m.staged = filepath.Join(m.stage, m.part)
	return lockFolder(m.stage)
}

func lockFolder(dir string) (*os.File, error) {
	f, err := os.OpenFile(dir, os.O_RDONLY|syscall.O_DIRECTORY|syscall.O_NOFOLLOW, 0)
	if err != nil {
		return nil, err
	}
	if err := syscall.Flock(int(f.Fd()), syscall.LOCK_EX|syscall.LOCK_NB); err != nil {
		return nil, errors.Join(err, f.Close())
	}
	return f, nil
}

// discard removes an unfinished fork, and the store of the project in it.
func discard(from *store.Store, stage, staged string) error {
	return errors.Join(disk.RemoveAll(store.At(from.Settings, staged).Dir), disk.RemoveAll(stage))
}

// build fills the stage and renames it. Its history is recorded under the stage's name,
// and follows the rename as that of any project does, also after a kill.
func (m *maker) build(ctx context.Context) error {
	if err := os.MkdirAll(m.staged, 0o777); err != nil {
		return err
	}
	to, err := store.Create(m.from.Settings, m.staged)
	if err != nil {
		return err
	}
	defer to.Close()
	needed, err := objectsOf(m.from.DB, m.state.ID)
	if err != nil {
		return err
	}
	copied := make(chan error, 1)
	go func() { copied <- copyObjects(m.from.DB, to.DB, needed) }()
	err = m.fill(ctx)
	if copyErr := <-copied; err == nil {
		err = errors.Join(copyErr, ctx.Err())
	}
	if err != nil {
		return err
	}
	head := ""
	if m.Git != nil {
		head = m.Git.Head
	}
	id, resume := m.Converse(m.Root)
	if m.Session, err = begin(ctx, m.from, to, m.state, m.Root, head, id); err != nil {
		return err
	}
	for _, word := range resume {
		m.made.Resume = append(m.made.Resume, snapshot.Name(word))
	}
	if err := m.made.Save(timeline.At(to, m.Session)); err != nil {
		return err
	}
	// Unlike os.Rename, this takes the place of an empty folder, and of no other.
	if err := syscall.Rename(m.stage, m.Top); err != nil {
		return fail.New("cannot give it the name %q: %w", m.Top, err).Hint("name a folder that does not exist yet")
	}
	return nil
}

func (m *maker) fill(ctx context.Context) error {
	written, err := checkout.Write(m.from, m.state.Snapshot, m.staged)
	if incomplete, ok := errors.AsType[*checkout.IncompleteError](err); ok {
		return fail.New("%w", incomplete.Cause).Hint("check the free space; for the files that can still be had, use %s", fail.TM("export"))
	} else if err != nil {
		return err
	}
	m.Files = written.Files
	root, err := m.state.Folder("")
	if err != nil {
		return err
	}
	m.modes[m.stage] = 0o755
	if m.repo != nil {
		if info, err := os.Stat(m.repo.Top); err == nil {
			m.modes[m.stage] = info.Mode().Perm()
		}
	}
	m.modes[m.staged] = root.Perm
	if err := m.addUncovered(ctx); err != nil {
		return err
	}
	if err := m.addRepositories(ctx); err != nil {
		return fail.New("cannot copy the git repository: %w", err).Hint("if git was tidying up, try again; otherwise check it with git fsck")
	}
	return m.closeFolders()
}

// settle has the history follow the folder now, which a disk without birth times would not do by itself.
func (m *maker) settle() error {
	to, err := store.Create(m.from.Settings, m.Root)
	if err == nil && !disk.Exists(timeline.At(to, m.Session).Dir) {
		err = to.Adopt(m.staged)
	}
	if err != nil {
		return fail.New("the fork is in %q, but without its session: %w", m.Root, err).Hint("run: %s", fail.TM("adopt", m.staged, "-C", m.Root))
	}
	return to.Close()
}

func (m *maker) note(path, reason string) {
	m.Notes = append(m.Notes, timeline.Skip{Path: timeline.NewPath(path), Reason: reason})
}
