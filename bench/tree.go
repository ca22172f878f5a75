//go:build bench

package main

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"timemachine/bench/try"
)

const (
	small  = "small"
	medium = "medium"
	large  = "large"

	largeCopies = 9
)

var treeNames = []string{small, medium, large}

// tree is a git work tree. Most are made of Go's own sources.
type tree struct {
	name, root string
	edited     string // the file that the edits change
	files      int
}

func (t tree) String() string { return thousands(t.files) + " files" }

func thousands(n int) string {
	if n < 1000 {
		return fmt.Sprint(n)
	}
	return fmt.Sprintf("%s,%03d", thousands(n/1000), n%1000)
}

func (b *bench) tree(name string) tree {
	edited := map[string]string{small: "http/cookie.go", littered: "http/cookie.go", medium: "net/http/cookie.go", large: "copy0/net/http/cookie.go"}[name]
	t := tree{name: name, root: filepath.Join(b.cache, name)}
	t.edited = filepath.Join(t.root, cmp.Or(edited, shapedName(name, shapeFiles/2)))
	whole := t.root + ".whole"
	if _, err := os.Stat(whole); err != nil {
		fmt.Fprintf(os.Stderr, "bench: making %s, once\n", t.root)
		b.plant(t)
		try.Do(os.WriteFile(whole, nil, 0o644))
	}
	t.files = strings.Count(b.git(t.root, nil, "ls-files", "-z"), "\x00")
	return t
}

func (b *bench) plant(t tree) {
	try.Do(os.RemoveAll(t.root))
	src := try.Resolve(filepath.Join(strings.TrimSpace(string(try.Get(exec.Command("go", "env", "GOROOT").Output()))), "src"))
	switch t.name {
	case small:
		copyTree(filepath.Join(src, "net"), t.root, "")
	case littered:
		copyTree(filepath.Join(src, "net"), t.root, "")
		litter(t.root)
	case ordinary, flat, linked:
		plantShape(t)
	case medium:
		copyTree(src, t.root, "")
	case large:
		for i := range largeCopies {
			// Identical copies would be stored once.
			copyTree(src, filepath.Join(t.root, fmt.Sprint("copy", i)), fmt.Sprintf("\n// copy %d\n", i))
		}
	}
	time.Sleep(time.Second) // git reads again every file that is as new as its index
	b.git(t.root, nil, "init", "-q")
	b.git(t.root, nil, "-c", "core.bigFileThreshold=1", "-c", "core.compression=1", "add", "-A") // into one pack
	b.git(t.root, nil, "-c", "gc.auto=0", "-c", "maintenance.auto=false", "commit", "-qm", "Sources")
}

func copyTree(from, to, suffix string) {
	try.Do(fs.WalkDir(os.DirFS(from), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case entry.IsDir():
			return os.MkdirAll(filepath.Join(to, name), 0o755)
		}
		return os.WriteFile(filepath.Join(to, name), append(try.Get(os.ReadFile(filepath.Join(from, name))), suffix...), 0o644)
	}))
}

// edit gives the file bytes that it has never had, and keeps its size.
func (t tree) edit() {
	const mark = "// edited at "
	text, _, _ := strings.Cut(string(try.Get(os.ReadFile(t.edited))), mark)
	try.Do(os.WriteFile(t.edited, fmt.Appendln([]byte(text+mark), time.Now().UnixNano()), 0o644))
}
