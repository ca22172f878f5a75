package isolate

import (
	"context"
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"timemachine/internal/base/fail"
	"timemachine/internal/engine/snapshot"
	"timemachine/internal/engine/store"
)

// runCopy brings the copy to the snapshot, and runs the job with its paths moved there.
func (s *Setup) runCopy(ctx context.Context, d *difference, j job, head string) (Result, error) {
	rel, inside := s.store.Rel(j.Dir)
	if !inside {
		return Result{}, fail.Refused("the command's folder %q is outside the project, so it would not use the copy", j.Dir).
			Hint("give a command that runs in the project")
	}
	if s.mirror == nil {
		s.mirror = newMirror(s.placeCopy(), s.links)
	}
	m := s.mirror
	j.Line = moveLine(j.Line, s.store.Settings.Home, m.from, m.plain)
	if err := s.checkLine(j.Line); err != nil {
		return Result{}, err
	}
	if err := m.update(ctx, d); err != nil {
		return Result{}, fail.New("cannot copy the project: %w", err).Hint("share a large or unreadable dependency with --link PATH")
	}
	if err := s.makeRepositories(ctx, head); err != nil {
		return Result{}, fail.New("cannot give the copy a git repository: %w", err).Hint("check the project's with git fsck")
	}
	if err := setModes(m.to, m.modes); err != nil {
		return Result{}, err
	}
	j.Dir = filepath.Join(m.to, rel)
	j.Env = without(j.Env, "GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY")
	for i, entry := range j.Env {
		j.Env[i] = m.text(entry)
	}
	j.Env = append(j.Env, "GIT_CEILING_DIRECTORIES="+filepath.Join(s.scratch.Dir, "copy"))
	if m.plain != m.to {
		j.Temp, j.Links = m.temp, map[string]string{m.plain: m.to}
	}
	if s.Guarded {
		if j.Guard = s.newGuard(); j.Guard.above(store.Resolve(os.TempDir())) {
			j.Temp, j.Env = m.temp, append(j.Env, "TMPDIR="+m.temp)
		}
	}
	result, err := launch(ctx, j, s.scratch, s.options.Timeout)
	result.Output = m.back(result.Output)
	if err != nil && ctx.Err() == nil {
		err = fmt.Errorf("%s", m.back(err.Error()))
	}
	return result, err
}

// placeCopy keeps the names of the folders from the repository's top level down,
// which git and tools such as Docker Compose go by.
func (s *Setup) placeCopy() pathRewriter {
	top := s.store.Root
	if s.repo != nil {
		top = s.repo.Top
	}
	to := filepath.Join(s.scratch.Dir, "copy", filepath.Base(top), s.placeInRepository())
	// Not $TMPDIR, whose path may be long or need quotes.
	m := pathRewriter{from: s.store.Root, to: to, plain: to, temp: "/tmp/tm-" + rand.Text()[:12]}
	if !isPlain(to) {
		m.plain = filepath.Join(m.temp, ".project")
	}
	return m
}

// pathRewriter translates paths from the project to its copy.
type pathRewriter struct {
	from, to string
	// plain is a path to the copy that needs no quotes: to itself, or a symlink in the folder temp.
	plain, temp string
}

// text moves the paths in s, also those that reach the project through a symlink.
func (m pathRewriter) text(s string) string {
	s = replacePath(s, m.from, m.to)
	for _, path := range absolutePaths(s) {
		if resolved := store.Resolve(path); snapshot.Within(resolved, m.from) {
			s = replacePath(s, path, m.to+resolved[len(m.from):])
		}
	}
	return s
}

func (m pathRewriter) back(s string) string {
	return strings.NewReplacer(m.to, m.from, m.plain, m.from).Replace(s)
}

// link returns the target for the copy of the symlink at path. One that leads
// into the project leads into the copy; one that leads out arrives where it did.
func (m pathRewriter) link(path, target string) string {
	if !filepath.IsAbs(target) {
		if filepath.IsLocal(filepath.Join(filepath.Dir(path), target)) {
			return target
		}
		target = filepath.Join(m.from, filepath.Dir(path), target)
	}
	for _, spelling := range []string{target, store.Resolve(target)} {
		if snapshot.Within(spelling, m.from) {
			return m.to + spelling[len(m.from):]
		}
	}
	return target
}
