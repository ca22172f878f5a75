package isolate

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"timemachine/internal/base/disk"
	"timemachine/internal/base/vcs"
	"timemachine/internal/engine/relocate"
	"timemachine/internal/engine/snapshot"
	"timemachine/internal/git/gitcopy"
	"timemachine/internal/git/gitrepo"
)

// maxCopiedPack is the size past which a file of git's objects is linked, to spare the disk.
const maxCopiedPack = 256 << 20

// readRepository finds the project's repository, and says what a copy will have of it.
func (s *Setup) readRepository(ctx context.Context) (note string) {
	repo, ok := s.store.Repo()
	if !ok {
		return ""
	}
	var err error
	if s.repo, err = gitcopy.Read(ctx, repo); err != nil {
		s.repo = nil
		return fmt.Sprintf("The copy has no .git, since the project's cannot be read: %v.", err)
	}
	switch head := s.options.Head; {
	case s.repo.Has(ctx, head):
		return fmt.Sprintf("The copy has a git repository of its own, at commit %.8s.", head)
	case head != "":
		return fmt.Sprintf("The copy has a git repository of its own, at today's HEAD, since commit %.8s is gone.", head)
	}
	return "The copy has a git repository of its own, at today's HEAD."
}

// placeInRepository is the project's path from its repository's top level.
func (s *Setup) placeInRepository() string {
	if s.repo == nil {
		return ""
	}
	return strings.TrimPrefix(s.store.Root[len(s.repo.Top):], "/")
}

// makeRepositories gives the copy a new repository for the project's, and for each one inside it.
func (s *Setup) makeRepositories(ctx context.Context, head string) error {
	type made struct {
		*gitcopy.Source
		head string
	}
	var outer []made
	if s.repo != nil {
		part := s.placeInRepository()
		if err := s.makeRepository(ctx, s.repo, filepath.Clean(strings.TrimSuffix(s.mirror.To, part)), part, head); err != nil {
			return err
		}
		outer = append(outer, made{s.repo, head})
	}
	slices.Sort(s.mirror.nested) // parents first
	for _, dir := range s.mirror.nested {
		source := s.nestedRepository(ctx, dir)
		if source == nil {
			continue
		}
		var pinned string
		for _, parent := range outer {
			if snapshot.Within(source.Top, parent.Top) {
				pinned = parent.Submodule(ctx, parent.head, source.Top[len(parent.Top)+1:])
			}
		}
		if err := s.makeRepository(ctx, source, filepath.Join(s.mirror.To, dir), "", pinned); err != nil {
			return err
		}
		outer = append(outer, made{source, pinned})
	}
	return nil
}

// nestedRepository is nil for one that git cannot read, as the command's git could not have.
func (s *Setup) nestedRepository(ctx context.Context, dir string) *gitcopy.Source {
	if _, known := s.mirror.sources[dir]; !known {
		s.mirror.sources[dir] = nil
		if repo, ok := gitrepo.At(filepath.Join(s.store.Root, dir)); ok {
			if source, err := gitcopy.Read(ctx, repo); err == nil {
				s.mirror.sources[dir] = source
			}
		}
	}
	return s.mirror.sources[dir]
}

// makeRepository copies the objects once. Borrowed in place, their times could be changed from the copy.
func (s *Setup) makeRepository(ctx context.Context, source *gitcopy.Source, top, part, head string) error {
	if !snapshot.Within(source.Objects, s.scratch.Dir) {
		dir, err := os.MkdirTemp(s.scratch.Dir, "objects-")
		if err != nil {
			return err
		}
		if err := copyObjects(ctx, filepath.Join(source.CommonDir, "objects"), dir); err != nil {
			return err
		}
		source.Objects = dir
	}
	if err := disk.RemoveAll(filepath.Join(top, vcs.Git)); err != nil {
		return err
	}
	return source.Make(ctx, top, part, head)
}

func copyObjects(ctx context.Context, from, to string) error {
	return fs.WalkDir(os.DirFS(from), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil {
			err = copyObject(from, to, path, entry)
		}
		if err == nil || outOfReach(err) { // git may be tidying up
			return ctx.Err()
		}
		return err
	})
}

func copyObject(objects, to, path string, entry fs.DirEntry) error {
	from, to := filepath.Join(objects, path), filepath.Join(to, path)
	info, err := entry.Info()
	switch {
	case err != nil:
		return err
	case info.IsDir():
		return os.MkdirAll(to, 0o700)
	case path == "info/alternates":
		var lenders string
		for line := range strings.Lines(relocate.ReadText(from)) {
			if !strings.ContainsAny(line[:1], "/#\"\n") {
				line = objects + "/" + line
			}
			lenders += line
		}
		return os.WriteFile(to, []byte(lenders), 0o600)
	case !info.Mode().IsRegular() || info.Size() > maxCopiedPack:
		return os.Symlink(from, to)
	}
	return disk.Clone(from, to)
}

// repositoriesOutside lists the folders of version control that serve the project from outside it.
func (s *Setup) repositoriesOutside() (dirs []string) {
	if repo, ok := s.store.Repo(); ok {
		for _, gitDir := range []string{repo.CommonDir, repo.GitDir} {
			if _, inside := s.store.Rel(gitDir); !inside {
				dirs = append(dirs, gitDir)
			}
		}
	}
	top, systems := vcs.Find(filepath.Dir(s.store.Root), s.store.Settings.Home)
	for _, system := range systems {
		dirs = append(dirs, filepath.Join(top, system.Name))
	}
	return dirs
}
