package isolate

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"timemachine/internal/base/disk"
	"timemachine/internal/base/fail"
	"timemachine/internal/engine/relocate"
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
	j.Line = moveLine(j.Line, s.store.Settings.Home, m.From, m.plain)
	if err := s.checkLine(j.Line); err != nil {
		return Result{}, err
	}
	if err := m.update(ctx, d); err != nil {
		return Result{}, fail.New("cannot copy the project: %w", err).Hint("share a large or unreadable dependency with --link PATH")
	}
	if err := s.makeRepositories(ctx, head); err != nil {
		return Result{}, fail.New("cannot give the copy a git repository: %w", err).Hint("check the project's with git fsck")
	}
	if err := setModes(m.To, m.modes); err != nil {
		return Result{}, err
	}
	j.Dir = filepath.Join(m.To, rel)
	j.Env = without(j.Env, "GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY")
	for i, entry := range j.Env {
		j.Env[i] = m.Text(entry)
	}
	j.Env = append(j.Env, "GIT_CEILING_DIRECTORIES="+filepath.Join(s.scratch.Dir, "copy"))
	if m.plain != m.To {
		j.Temp, j.Links = m.temp, map[string]string{m.plain: m.To}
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
	m := pathRewriter{Move: relocate.Move{From: s.store.Root, To: to}, plain: to, temp: "/tmp/tm-" + rand.Text()[:12]}
	if !isPlain(to) {
		m.plain = filepath.Join(m.temp, ".project")
	}
	return m
}

// pathRewriter translates paths from the project to its copy.
type pathRewriter struct {
	relocate.Move
	// plain is a path to the copy that needs no quotes: to itself, or a symlink in the folder temp.
	plain, temp string
}

func (m pathRewriter) back(s string) string {
	return strings.NewReplacer(m.To, m.From, m.plain, m.From).Replace(s)
}

// repoint moves the project's path in a copy of one of its own text files. Their syntax
// is not known, so it takes the path only as it is spelled, and writes one that needs no quotes.
func (m pathRewriter) repoint(file string) error {
	// A path of one name, such as /app, is as likely a route or a place in a container.
	if strings.Count(m.From, "/") < 2 {
		return nil
	}
	data, err := disk.ReadSmall(file)
	if err != nil || !bytes.Contains(data, []byte(m.From)) || bytes.IndexByte(data, 0) >= 0 {
		return nil
	}
	info, err := os.Stat(file)
	if err != nil {
		return err
	}
	moved := relocate.Replace(string(data), m.From, m.plain)
	return errors.Join(os.Remove(file), os.WriteFile(file, []byte(moved), 0o600), os.Chmod(file, info.Mode()))
}
