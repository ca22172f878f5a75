package commits

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"timemachine/internal/base/fail"
	"timemachine/internal/engine/snapshot"
	"timemachine/internal/git/object"
	"timemachine/internal/session/trailer"
)

// entry is a file in one of the user's trees or in the index. Its id may be a SHA-256.
type entry struct{ mode, id string }

const gitlink = "160000"

// listHead learns HEAD's entries, and returns the paths of those whose files may have changed.
func (w *workshop) listHead(ctx context.Context) (suspects []string, err error) {
	w.entries = map[string]entry{}
	if w.head == "" {
		return nil, nil
	}
	listed, err := w.run(ctx, nil, "ls-tree", "-r", "-z", "--full-tree", w.head)
	if err != nil {
		return nil, err
	}
	for _, line := range fields(listed) {
		about, path, _ := strings.Cut(line, "\t")
		if path, inside := strings.CutPrefix(path, w.prefix); inside {
			parts := strings.Fields(about)
			if w.entries[path] = (entry{parts[0], parts[2]}); parts[0] == gitlink {
				w.submodules = append(w.submodules, path)
			}
		}
	}
	w.folders = w.foldersWith(nil)
	// Only a list for the user rests on this. If a filter fails here, converting that file says so more clearly.
	listed, _ = w.run(ctx, nil, "diff-index", "--name-only", "-z", "--ignore-submodules", "--diff-filter=a", "--relative="+w.prefix, w.head, "--")
	return fields(listed), nil
}

// readHead returns HEAD's files at these paths, and learns the paths' attributes.
func (w *workshop) readHead(ctx context.Context, paths []string) (tree, error) {
	w.attributes = map[string]map[string]string{}
	var asked strings.Builder
	for _, path := range paths {
		asked.WriteString(w.prefix + path + "\x00")
	}
	listed, err := w.run(ctx, strings.NewReader(asked.String()), "check-attr", "--all", "--stdin", "-z")
	if err != nil {
		return nil, err
	}
	for items := fields(listed); len(items) >= 3; items = items[3:] {
		path := strings.TrimPrefix(items[0], w.prefix)
		if w.attributes[path] == nil {
			w.attributes[path] = map[string]string{}
		}
		w.attributes[path][items[1]] = items[2]
	}
	return w.load(ctx, w.entries, paths)
}

// foldersWith returns the folders that HEAD would have with these files written or removed.
func (w *workshop) foldersWith(files tree) map[string]bool {
	folders := map[string]bool{}
	note := func(path string) {
		for dir := snapshot.Parent(path); dir != "" && !folders[dir]; dir = snapshot.Parent(dir) {
			folders[dir] = true
		}
	}
	for path := range w.entries {
		if _, replaced := files[path]; !replaced {
			note(path)
		}
	}
	for path, f := range files {
		if !f.IsZero() {
			note(path)
		}
	}
	return folders
}

// readIndex returns the staged entries inside the project.
func (w *workshop) readIndex(ctx context.Context) (map[string]entry, error) {
	listed, err := w.run(ctx, nil, "ls-files", "--stage", "-z")
	entries := map[string]entry{}
	for _, line := range fields(listed) {
		about, path, _ := strings.Cut(line, "\t")
		parts := strings.Fields(about)
		if parts[2] != "0" {
			return nil, errUnmerged
		}
		if path, inside := strings.CutPrefix(path, w.prefix); inside {
			entries[path] = entry{parts[0], parts[1]}
		}
	}
	return entries, err
}

// load brings the entries at these paths within reach of the store's reader.
func (w *workshop) load(ctx context.Context, entries map[string]entry, paths []string) (tree, error) {
	files := tree{}
	var asked strings.Builder
	var lacking []string
	for _, path := range paths {
		e, ok := entries[path]
		if !ok || e.mode == gitlink {
			continue
		}
		mode, _ := strconv.ParseUint(e.mode, 8, 32) // as git printed it
		id, err := object.ParseID(e.id)
		if files[path] = (snapshot.File{Mode: object.Mode(mode), ID: id}); err != nil || !w.db.Has(id) {
			lacking = append(lacking, path)
			asked.WriteString(e.id + "\n")
		}
	}
	if len(lacking) == 0 {
		return files, nil
	}
	out, err := w.run(ctx, strings.NewReader(asked.String()), "cat-file", "--batch=%(objectsize)")
	if err != nil {
		return nil, err
	}
	for _, path := range lacking {
		header, rest, _ := bytes.Cut(out, []byte("\n"))
		size, err := strconv.Atoi(string(header))
		if err != nil || size >= len(rest) {
			return nil, fail.New("the repository lacks its version of %q", path).Hint("in a partial clone, fetch it with: git diff HEAD")
		}
		id, err := put(w.db, rest[:size])
		if err != nil {
			return nil, err
		}
		files[path], out = snapshot.File{Mode: files[path].Mode, ID: id}, rest[size+1:]
	}
	return files, nil
}

// committed returns, by path, the steps of a session that the trailers of the commits since a given one name.
func (w *workshop) committed(ctx context.Context, session, since string) (map[string]mentioned, error) {
	if w.head == "" || w.head == since {
		return nil, nil
	}
	// No path begins with a slash, so that marks a message.
	args := []string{"log", "-z", "--format=/%B", "--name-only", "--no-renames", "--ignore-missing", "--fixed-strings", "--grep=" + sessionTrailer + session, w.head}
	if since != "" {
		args = append(args, fmt.Sprint("^", since))
	}
	listed, err := w.run(ctx, nil, append(args, "--")...)
	named := map[string]mentioned{}
	var steps mentioned
	for _, item := range fields(listed) {
		if strings.HasPrefix(item, "/") {
			steps = slices.DeleteFunc(trailer.Read(item[1:]), func(m *trailer.Mention) bool { return m.Session != session })
		} else if path, inside := strings.CutPrefix(strings.TrimPrefix(item, "\n"), w.prefix); inside {
			named[path] = append(named[path], steps...)
		}
	}
	return named, err
}
