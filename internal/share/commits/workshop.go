package commits

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"timemachine/internal/base/fail"
	"timemachine/internal/engine/snapshot"
	"timemachine/internal/engine/store"
	"timemachine/internal/git/gitcmd"
	"timemachine/internal/git/gitrepo"
	"timemachine/internal/git/object"
)

// workshop is a temporary repository over the user's work tree, with copies of the user's settings and
// index. Git and its filters run there, because Git LFS writes objects, hooks and settings wherever it runs.
type workshop struct {
	repo *gitrepo.Repo
	db   *object.DB
	// dir is its git folder. prefix leads from the top of the work tree to the project, and ends in a slash.
	dir, prefix string
	head        string
	config      map[string]string
	env         []string
	// entries, folders and submodules are those of HEAD, inside the project.
	entries    map[string]entry
	folders    map[string]bool
	submodules []string
	attributes map[string]map[string]string
	cleaned    map[version]object.ID
}

// contentSettings are those of [core] that decide what git add stores.
var contentSettings = []string{"core.autocrlf", "core.eol", "core.attributesfile", "core.checkroundtripencoding", "core.ignorecase"}

func openWorkshop(ctx context.Context, st *store.Store) (*workshop, error) {
	repo, ok := st.Repo()
	if !ok {
		return nil, fail.New("%s is in no git repository", st.Root).Hint("make one with: git init")
	}
	if repo.Stopped() != (gitrepo.Move{}) {
		return nil, errUnmerged
	}
	w := &workshop{repo: repo, db: st.DB, config: map[string]string{}, cleaned: map[version]object.ID{}}
	w.prefix = strings.TrimPrefix(strings.TrimPrefix(st.Root+"/", repo.Top), "/")
	head, err := w.ask(ctx, "rev-parse", "--quiet", "--verify", "HEAD")
	if exit, ok := errors.AsType[*gitcmd.ExitError](err); err != nil && (!ok || exit.Code != 1) {
		return nil, err
	}
	w.head = head
	if w.dir, err = os.MkdirTemp("", "tm-workshop-"); err != nil {
		return nil, err
	}
	if err := w.furnish(ctx); err != nil {
		os.RemoveAll(w.dir)
		return nil, err
	}
	return w, nil
}

var errUnmerged = fail.Refused("git is in the middle of a merge or the like; no commits were made").Hint("finish or abort it first; see: git status")

func (w *workshop) furnish(ctx context.Context) error {
	listed, err := w.ask(ctx, "config", "--list", "-z")
	if err != nil {
		return err
	}
	var settings [][2]string
	for _, item := range fields(listed) {
		key, value, ok := strings.Cut(item, "\n")
		if !ok {
			value = "true"
		}
		w.config[key] = value
		// Filters may have settings of their own, under any name.
		section, _, _ := strings.Cut(key, ".")
		if slices.Contains(contentSettings, key) || !slices.Contains([]string{"core", "extensions", "include", "includeif", "remote", "branch", "format", "diff", "log", "i18n"}, section) {
			settings = append(settings, [2]string{key, value})
		}
	}
	for key, command := range w.config {
		// Git would store the raw file if such a filter failed, as one may that misses its files in .git.
		if name, ok := strings.CutSuffix(strings.Replace(key, ".process", ".clean", 1), ".clean"); ok && command != "" && strings.HasPrefix(key, "filter.") {
			settings = append(settings, [2]string{name + ".required", "true"})
		}
	}
	// Unpacking would touch the user's copies of objects that are written again.
	settings = append(settings, [2]string{"fastimport.unpacklimit", "0"}, [2]string{"core.safecrlf", "false"},
		[2]string{"lfs.storage", filepath.Join(w.dir, "lfs")}, [2]string{"core.hookspath", filepath.Join(w.dir, "hooks")})
	w.env = append(slices.Clone(gitcmd.NoConfig), "GIT_DIR="+w.dir, "GIT_WORK_TREE="+w.repo.Top,
		"GIT_ATTR_NOSYSTEM="+cmp.Or(os.Getenv("GIT_ATTR_NOSYSTEM"), "0"), fmt.Sprint("GIT_CONFIG_COUNT=", len(settings)))
	for i, s := range settings {
		w.env = append(w.env, fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", i, s[0]), fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", i, s[1]))
	}
	format := cmp.Or(w.config["extensions.objectformat"], "sha1")
	if _, err := gitcmd.Run(ctx, w.dir, nil, "init", "--quiet", "--bare", "--template=", "--object-format="+format); err != nil {
		return err
	}
	copies := map[string]string{"index": w.repo.GitDir, "shallow": w.repo.CommonDir, "info/attributes": w.repo.CommonDir}
	shared, _ := fs.Glob(os.DirFS(w.repo.GitDir), "sharedindex.*") // the pattern is sound
	for _, name := range shared {
		copies[name] = w.repo.GitDir
	}
	for name, from := range copies {
		data, err := os.ReadFile(filepath.Join(from, name))
		if err == nil {
			err = writeFile(filepath.Join(w.dir, name), data)
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	return nil
}

func writeFile(name string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
		return err
	}
	return os.WriteFile(name, data, 0o600)
}

// ask puts a question to the user's own repository, with the user's settings and name.
func (w *workshop) ask(ctx context.Context, args ...string) (string, error) {
	env := slices.DeleteFunc(os.Environ(), func(v string) bool {
		return !strings.HasPrefix(v, "GIT_CONFIG_") && !strings.HasPrefix(v, "GIT_AUTHOR_") && !strings.HasPrefix(v, "GIT_COMMITTER_")
	})
	out, err := gitcmd.RunWith(ctx, "git", env, w.repo.Top, args...)
	return strings.TrimSuffix(string(out), "\n"), err
}

// run runs git in the workshop, with the user's objects in reach.
func (w *workshop) run(ctx context.Context, stdin io.Reader, args ...string) ([]byte, error) {
	objects := "GIT_ALTERNATE_OBJECT_DIRECTORIES=" + quote(filepath.Join(w.repo.CommonDir, "objects"))
	return gitcmd.Feed(ctx, append(slices.Clip(w.env), objects), w.repo.Top, stdin, args...)
}

// isOff reports whether a setting that is on by default has been switched off.
func (w *workshop) isOff(key string) bool {
	value, ok := w.config[key]
	return ok && slices.Contains([]string{"false", "no", "off", "0", ""}, strings.ToLower(value))
}

type version struct {
	path string
	id   object.ID
}

// clean returns a file of a snapshot as git add would store it over head.
func (w *workshop) clean(ctx context.Context, path string, f, head snapshot.File) (snapshot.File, error) {
	switch f.Perm = 0; {
	case f.IsZero(), f.Mode == object.Symlink:
		return f, nil
	case head.Mode == object.Symlink && w.isOff("core.symlinks"):
		return snapshot.File{Mode: object.Symlink, ID: f.ID}, nil
	case w.isOff("core.filemode"):
		if f.Mode = object.File; head.Mode == object.Executable {
			f.Mode = head.Mode
		}
	}
	key := version{path, f.ID}
	id, known := w.cleaned[key]
	if !known {
		var err error
		if id, err = w.cleanContent(ctx, key, head); err != nil {
			return f, fail.New("git cannot convert %q as its attributes ask: %w", path, err).
				Hint("check that its filter is installed, or leave the file out with --exclude")
		}
		w.cleaned[key] = id
	}
	return snapshot.File{Mode: f.Mode, ID: id}, nil
}

func (w *workshop) cleanContent(ctx context.Context, v version, head snapshot.File) (object.ID, error) {
	_, data, err := w.db.Read(v.id)
	if err != nil {
		return v.id, err
	}
	crlf, attributes := []byte("\r\n"), w.attributes[v.path]
	if attributes["filter"]+attributes["ident"]+attributes["working-tree-encoding"] == "" {
		if !bytes.Contains(data, crlf) {
			return v.id, nil
		}
		// Where git add only guesses that a file is text, it keeps the CRLFs of one that was committed with them.
		if text := cmp.Or(attributes["text"], attributes["crlf"]); !head.IsZero() && (text == "auto" || text+attributes["eol"] == "") {
			if _, was, err := w.db.Read(head.ID); err != nil || bytes.Contains(was, crlf) && bytes.IndexByte(was, 0) < 0 {
				return v.id, err
			}
		}
	}
	// The user's objects are out of reach here, or git would touch those that it finds again.
	id, err := gitcmd.Feed(ctx, w.env, w.repo.Top, bytes.NewReader(data), "hash-object", "-w", "--stdin", "--path="+w.prefix+v.path)
	if err == nil {
		data, err = w.run(ctx, nil, "cat-file", "blob", strings.TrimSpace(string(id)))
	}
	if err != nil {
		return v.id, err
	}
	return put(w.db, data)
}

// fields splits a list in which each item ends in a NUL.
func fields[T string | []byte](list T) []string {
	items := strings.Split(string(list), "\x00")
	return items[:len(items)-1]
}

// quote writes a path in the C style that git reads.
func quote(path string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`).Replace(path) + `"`
}
