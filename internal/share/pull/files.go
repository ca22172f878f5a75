package pull

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"timemachine/internal/base/words"
	"timemachine/internal/engine/snapshot"
	"timemachine/internal/git/object"
)

// extent is what a folder comes to on a disk. A few small trees that name each other many times can come to any size.
type extent struct {
	entries, bytes int64
	longestPath    int
}

// folder checks and copies a tree and all below it.
func (r *reader) folder(ctx context.Context, id object.ID, dir string) (extent, error) {
	if sum, ok := r.folders[id]; ok {
		return sum, nil
	}
	data, entries, err := r.tree(id, dir+"/")
	if err != nil {
		return extent{}, err
	}
	if id.IsZero() {
		return extent{}, refuse("%.200q names no tree", dir)
	}
	r.to.Expect(len(r.files) + len(entries))
	var sum extent
	for _, e := range entries {
		var part extent
		switch size, known := r.files[e.ID]; {
		case len(dir)+len(e.Name) > maxPath: // before going any deeper
			part.longestPath = maxPath
		case e.Mode == object.Dir:
			part, err = r.folder(ctx, e.ID, snapshot.Join(dir, e.Name))
		case known:
			part.bytes = size
		default:
			part.bytes, err = r.file(ctx, e.ID, snapshot.Join(dir, e.Name))
		}
		sum = extent{sum.entries + part.entries + 1, sum.bytes + part.bytes, max(sum.longestPath, len(e.Name)+1+part.longestPath)}
		switch {
		case err != nil:
			return sum, err
		case sum.longestPath > maxPath, e.Mode == object.Symlink && part.bytes > maxPath:
			return sum, refuse("a path or a symlink is over the limit of %d bytes", maxPath)
		case sum.entries > maxEntries || sum.bytes > maxContent:
			return sum, refuse("a snapshot is over the limit of %d paths or %s", maxEntries, words.Size(maxContent))
		}
	}
	r.folders[id] = sum
	_, err = r.to.Put(object.Tree, data)
	return sum, err
}

func (r *reader) file(ctx context.Context, id object.ID, path string) (int64, error) {
	if err := ctx.Err(); err != nil {
		return 0, err
	}
	data, err := r.object(id, object.Blob, maxFile, path)
	if err != nil {
		return 0, err
	}
	r.files[id] = int64(len(data))
	_, err = r.to.Put(object.Blob, data)
	return r.files[id], err
}

// manifest checks and stores a manifest, and returns the commit that holds it.
func (r *reader) manifest(blob object.ID) (object.ID, error) {
	if id, ok := r.manifests[blob]; ok {
		return id, nil
	}
	data, err := r.object(blob, object.Blob, maxRecord, "a manifest")
	if err == nil {
		err = checkManifest(data)
	}
	if err == nil {
		r.manifests[blob], err = snapshot.PutManifest(r.to, data)
	}
	return r.manifests[blob], err
}

// setID is the bits that would make a stranger's program run as the user.
const setID = 0o6000

func checkManifest(data []byte) error {
	var m snapshot.Manifest
	if err := json.Unmarshal(data, &m); err != nil {
		return refuse("a manifest is damaged: %w", err)
	}
	paths := slices.Concat(slices.Collect(maps.Keys(m.Folders)), slices.Collect(maps.Keys(m.Perms)), slices.Collect(maps.Keys(m.Sides)))
	for path := range m.Skipped {
		// A name that git reserves is itself a reason for a skip.
		if object.IsGitAlias(snapshot.Base(string(path))) && path[0] != '/' {
			path = snapshot.Name(snapshot.Parent(string(path)))
		}
		paths = append(paths, path)
	}
	for _, rule := range slices.Concat(m.Rules, m.Base.Sources) {
		paths = append(paths, snapshot.Name(rule.Dir))
	}
	for _, path := range append(paths, snapshot.Name(m.Base.Prefix)) {
		if path != "" && !inProject(string(path)) {
			return unsafePath("a manifest", string(path))
		}
	}
	for path, perm := range m.Perms {
		if perm&setID != 0 {
			return refuse("%.200q is set-user-id or set-group-id", path)
		}
	}
	for path, f := range m.Folders {
		if (f.File|f.Executable)&setID != 0 {
			return refuse("the files in %.200q are set-user-id or set-group-id", path)
		}
	}
	return nil
}

// inProject reports whether path is plain, relative and outside any .git, however a file system spells that.
func inProject(path string) bool {
	return len(path) <= maxPath && !slices.ContainsFunc(strings.Split(path, "/"), func(name string) bool {
		return name == "" || name == "." || name == ".." || strings.Contains(name, "\x00") || object.IsGitAlias(name)
	})
}

func unsafePath(holder, path string) error {
	return refuse("%s names %.200q, which leaves the project or enters .git", holder, path)
}
