package quota

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"

	"timemachine/internal/base/disk"
	"timemachine/internal/engine/keep"
	"timemachine/internal/engine/store"
	"timemachine/internal/git/gitcmd"
	"timemachine/internal/git/object"
	"timemachine/internal/session/timeline"
)

const (
	heaviestName = "heaviest.json"
	remembered   = 3
)

// File is the room that the stored versions of one path take.
type File struct {
	timeline.Path
	Bytes    int64 `json:"bytes"`
	Versions int   `json:"versions"`
	// Ignore is the line in the root's .tmignore that stops further versions.
	Ignore string `json:"ignore"`
}

// Session is the room that a session's timeline and snapshots take, with what it shares.
type Session struct {
	ID    string `json:"session"`
	Bytes int64  `json:"bytes"`
	Steps int    `json:"steps"`
}

// Sessions weighs each session, and lists the largest first.
func Sessions(ctx context.Context, st *store.Store) ([]Session, error) {
	sessions, err := timeline.Sessions(st)
	if err != nil {
		return nil, err
	}
	weighed := []Session{}
	for _, session := range sessions {
		state, err := session.State()
		if err != nil {
			return nil, err
		}
		refs, err := st.DB.Refs(session.RefPrefix())
		if err != nil {
			return nil, err
		}
		size, err := bytesKeptBy(ctx, st, slices.Collect(maps.Values(refs)))
		if err != nil {
			return nil, err
		}
		copies, err := keep.Needed(session.Dir, nil)
		if err != nil {
			return nil, err
		}
		weighed = append(weighed, Session{session.ID, size + keep.Size(st, copies) + store.SizeUnder(session.Dir), state.Steps})
	}
	slices.SortStableFunc(weighed, func(a, b Session) int { return cmp.Compare(b.Bytes, a.Bytes) })
	return weighed, nil
}

// Heaviest lists the n paths that take the most room. Content under several paths counts for one.
func Heaviest(ctx context.Context, st *store.Store, n int) ([]File, error) {
	refs, err := st.DB.Refs("refs/")
	if err != nil {
		return nil, err
	}
	// The trees are read here because git's listings cut a name at a newline, and would show the manifests.
	paths, seen := map[object.ID]string{}, idSet{}
	var visit func(tree object.ID, dir string) error
	visit = func(tree object.ID, dir string) error {
		entries, err := st.DB.ReadTree(tree)
		for _, e := range entries {
			if seen[e.ID] {
				continue
			}
			if seen[e.ID] = true; e.Mode != object.Dir {
				paths[e.ID] = dir + e.Name
			} else if err := visit(e.ID, dir+e.Name+"/"); err != nil {
				return err
			}
		}
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(refs)) {
		commit, err := st.DB.ReadCommit(refs[name])
		if err == nil {
			err = visit(commit.Tree, "")
		}
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return nil, err
		}
	}
	blobs := slices.Collect(maps.Keys(paths))
	sizes, err := diskSizes(ctx, st, lines(blobs))
	if err != nil {
		return nil, err
	}
	byPath := map[string]File{}
	for i, size := range sizes[:min(len(sizes), len(blobs))] {
		path := paths[blobs[i]]
		byPath[path] = File{Path: timeline.NewPath(path), Bytes: byPath[path].Bytes + size, Versions: byPath[path].Versions + 1}
	}
	files := slices.AppendSeq([]File{}, maps.Values(byPath))
	slices.SortFunc(files, func(a, b File) int { return cmp.Or(cmp.Compare(b.Bytes, a.Bytes), cmp.Compare(a.Text, b.Text)) })
	files = files[:min(len(files), n)]
	for i := range files {
		files[i].Ignore = ignoreLine(files[i].Name())
	}
	return files, nil
}

// ignoreLine matches path alone, except that "?" stands for each byte that cannot be typed.
func ignoreLine(path string) string {
	line := []byte{'/'}
	ascii := timeline.NewPath(path).Exact != nil
	for i, c := range []byte(path) {
		switch {
		case c < ' ', c == 0x7f, ascii && c > 0x7f:
			line = append(line, '?')
		case strings.IndexByte(`\*?[`, c) >= 0, c == ' ' && i == len(path)-1:
			line = append(line, '\\', c)
		default:
			line = append(line, c)
		}
	}
	return string(line)
}

func rememberHeaviest(ctx context.Context, st *store.Store) error {
	files, err := Heaviest(ctx, st, remembered)
	if err != nil {
		return err
	}
	data, err := json.Marshal(files)
	if err != nil {
		return err
	}
	return disk.Publish(st.CacheFile(heaviestName), data)
}

// LastHeaviest returns what took the room when Enforce last left the store tight, if that is known.
func LastHeaviest(st *store.Store) (files []File) {
	data, _ := os.ReadFile(st.Path("cache", heaviestName))
	if json.Unmarshal(data, &files) != nil {
		return nil
	}
	return files
}

// bytesKeptBy returns the bytes on disk of all that these snapshots keep, as far as it is there.
func bytesKeptBy(ctx context.Context, st *store.Store, snapshots []object.ID) (int64, error) {
	objects, err := git(ctx, st, lines(snapshots), "rev-list", "--objects", "--no-object-names", "--missing=allow-any", "--stdin")
	if err != nil {
		return 0, err
	}
	return total(diskSizes(ctx, st, objects))
}

// OnDisk returns the bytes that these objects take, as they are stored now.
func OnDisk(ctx context.Context, st *store.Store, ids []object.ID) (int64, error) {
	return total(diskSizes(ctx, st, lines(ids)))
}

func total(sizes []int64, err error) (sum int64, _ error) {
	for _, size := range sizes {
		sum += size
	}
	return sum, err
}

// diskSizes takes an id on each line. A missing object has the size 0.
func diskSizes(ctx context.Context, st *store.Store, ids string) (sizes []int64, err error) {
	out, err := git(ctx, st, ids, "cat-file", "--buffer", "--batch-check=%(objectsize:disk)")
	for line := range strings.Lines(out) {
		size, _ := strconv.ParseInt(strings.TrimSpace(line), 10, 64)
		sizes = append(sizes, size)
	}
	return sizes, err
}

func lines(ids []object.ID) string {
	var text strings.Builder
	for _, id := range ids {
		text.WriteString(id.String() + "\n")
	}
	return text.String()
}

// git has nothing to do without input.
func git(ctx context.Context, st *store.Store, input string, args ...string) (string, error) {
	if input == "" {
		return "", nil
	}
	out, err := gitcmd.Run(ctx, st.Dir, strings.NewReader(input), append([]string{"--git-dir", st.DB.Dir()}, args...)...)
	return string(out), err
}
