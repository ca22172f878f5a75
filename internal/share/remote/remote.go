// Package remote runs git's transport with the user's credentials and settings, from a scratch
// repository. That borrows the project's objects, and the project's own repository is only read.
package remote

import (
	"bytes"
	"context"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"time"

	"timemachine/internal/base/fail"
	"timemachine/internal/engine/store"
	"timemachine/internal/git/object"
)

// Direction picks between a remote's two addresses.
type Direction bool

// The directions.
const (
	Fetching Direction = false
	Pushing  Direction = true
)

// Alias stands for the remote in git's arguments. Git rewrites an address only once, so it reaches the very one that was shown.
const Alias = "tm-remote:"

// Remote is a place that holds sessions, with the scratch repository that talks to it.
type Remote struct {
	// Name is the address as it may be shown: without a password or token.
	Name string
	// URL is the whole address. That of a bundle or a local repository is an absolute path.
	URL    string
	Bundle bool
	// Author is the user's "NAME <EMAIL>", as far as git's settings say.
	Author string
	// Dir is the scratch repository, and Lender the project's folder of objects, if it has one.
	Dir, Lender string
	// DB reads Dir, and then Lender.
	DB *object.DB

	scratch     *store.Scratch
	project     *object.DB
	env         []string
	offTerminal bool
}

var userInfo = regexp.MustCompile(`(https?://)[^/\s]*@|(://[^/:@\s]*):[^/\s]*(@)`)

func hidePassword(text string) string { return userInfo.ReplaceAllString(text, "$1$2$3") }

// Open resolves a remote of the project, a URL, a path or a .bundle file. It does not connect.
func Open(ctx context.Context, st *store.Store, typed string, way Direction) (*Remote, error) {
	if typed == "" || typed[0] == '-' {
		return nil, fail.Usage("%q is no remote, git URL or .bundle file", typed)
	}
	scratch, err := st.NewScratch()
	if err != nil {
		return nil, err
	}
	r := &Remote{scratch: scratch, Dir: filepath.Join(scratch.Dir, "transport.git"), env: environment()}
	r.DB = object.Open(r.Dir)
	if err = r.prepare(st); err == nil {
		err = r.resolve(ctx, st, typed, way)
	}
	if err != nil {
		return nil, errors.Join(err, r.Close())
	}
	return r, nil
}

func (r *Remote) prepare(st *store.Store) error {
	if err := object.Init(r.Dir); err != nil {
		return err
	}
	repo, ok := st.Repo()
	if !ok {
		return nil
	}
	// SHA-256 objects are of no use to a SHA-1 repository.
	if len(st.Head()) > len(object.ID{}.String()) {
		return nil
	}
	r.Lender, r.project = filepath.Join(repo.CommonDir, "objects"), object.Open(repo.CommonDir)
	r.DB.Borrow(r.project)
	if shallow, err := os.ReadFile(filepath.Join(repo.CommonDir, "shallow")); err == nil {
		if err := os.WriteFile(filepath.Join(r.Dir, "shallow"), shallow, 0o600); err != nil {
			return err
		}
	}
	return r.Borrow(r.Lender)
}

// KeepOffTerminal makes git and ssh fail where they would ask a question on the terminal.
func (r *Remote) KeepOffTerminal() { r.offTerminal = true }

// Borrow lets git, in the scratch repository, read another folder of objects.
func (r *Remote) Borrow(objects string) error {
	file := filepath.Join(r.Dir, "objects", "info", "alternates")
	if err := os.MkdirAll(filepath.Dir(file), 0o700); err != nil {
		return err
	}
	known, _ := os.ReadFile(file) // there is none at first
	quoted := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`).Replace(objects)
	return os.WriteFile(file, append(known, `"`+quoted+"\"\n"...), 0o600)
}

// Close removes the scratch repository.
func (r *Remote) Close() error {
	if r.project != nil {
		_ = r.project.Close() // it was only read
	}
	return errors.Join(r.DB.Close(), r.scratch.Remove())
}

// List returns all the remote's refs. A bundle that does not exist is an error.
func (r *Remote) List(ctx context.Context) (map[string]object.ID, error) {
	out, err := r.Git(ctx, nil, "ls-remote", "--refs", "--", Alias)
	if err != nil && r.Bundle {
		return nil, fail.New("%s cannot be read as a git bundle: %w", r.Name, err).Hint("name another file")
	} else if err != nil {
		failure := fail.New("cannot read %s: %w", r.Name, err)
		if r.offTerminal && !filepath.IsAbs(r.URL) {
			failure = failure.Hint("git cannot ask for a password here; if it needs one, run this as tm in a terminal")
		}
		return nil, failure.Hint("give one of the project's remotes, a git URL or a .bundle file")
	}
	refs := map[string]object.ID{}
	for line := range strings.Lines(string(out)) {
		hex, name, _ := strings.Cut(strings.TrimSuffix(line, "\n"), "\t")
		if refs[name], err = object.ParseID(hex); err != nil {
			return nil, fail.New("%s is not a SHA-1 repository", r.Name).Hint("use a .bundle file")
		}
	}
	return refs, nil
}

// Fetch brings refs into the scratch repository, under the same names.
func (r *Remote) Fetch(ctx context.Context, refs ...string) error {
	if len(refs) == 0 {
		return nil
	}
	var specs strings.Builder
	for _, ref := range refs {
		specs.WriteString("+" + ref + ":" + ref + "\n")
	}
	// A pack is kept whole, since to unpack it would touch the project's copies of its objects.
	_, err := r.Git(ctx, strings.NewReader(specs.String()), "-c", "fetch.unpackLimit=1", "-c", "fetch.fsckObjects=true",
		"fetch", "--quiet", "--no-tags", "--no-recurse-submodules", "--update-shallow", "--stdin", "--", Alias)
	r.DB.Refresh()
	if err != nil {
		return fail.New("cannot fetch from %s: %w", r.Name, err)
	}
	return nil
}

// Git runs git in the scratch repository. As a rule it stays in our process group, so that it can ask for a password.
func (r *Remote) Git(ctx context.Context, stdin io.Reader, args ...string) ([]byte, error) {
	return r.run(ctx, r.Dir, stdin, slices.Concat([]string{
		"--git-dir", r.Dir, "-c", "core.hooksPath=" + os.DevNull, "-c", "gc.auto=0", "-c", "maintenance.auto=false",
		"-c", "fetch.writeCommitGraph=false",
	}, args)...)
}

func (r *Remote) run(ctx context.Context, dir string, stdin io.Reader, args ...string) ([]byte, error) {
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, "git", args...)
	cmd.Dir, cmd.Env, cmd.Stdin, cmd.Stderr = dir, r.env, stdin, &stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: r.offTerminal}
	cmd.WaitDelay = time.Second // for a child that outlives git and keeps its output open
	out, err := cmd.Output()
	if errors.Is(err, exec.ErrWaitDelay) {
		err = nil
	}
	if said := strings.Join(strings.Fields(stderr.String()), " "); err != nil && said != "" {
		err = errors.New(hidePassword(said))
	}
	return out, err
}

// environment is the user's, without what would lead git to another repository.
func environment() []string {
	local := []string{
		"GIT_DIR", "GIT_WORK_TREE", "GIT_COMMON_DIR", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES",
		"GIT_NAMESPACE", "GIT_SHALLOW_FILE", "GIT_GRAFT_FILE", "GIT_PREFIX", "GIT_CONFIG",
	}
	return append(slices.DeleteFunc(os.Environ(), func(v string) bool {
		name, _, _ := strings.Cut(v, "=")
		return slices.Contains(local, name)
	}), "GIT_OPTIONAL_LOCKS=0")
}

// Missing reports whether the remote is a bundle that is yet to be written.
func (r *Remote) Missing() bool {
	info, err := os.Stat(r.URL)
	return r.Bundle && (errors.Is(err, os.ErrNotExist) || err == nil && info.Size() == 0)
}
