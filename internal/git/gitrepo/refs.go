package gitrepo

import (
	"bufio"
	"context"
	"io"
	"os"
	"path/filepath"
	"sort"
	"strings"
	"time"
)

const (
	maxSymbolicDepth = 5 // as in git
	// reftableHead is what the HEAD file names when the refs are in a reftable.
	reftableHead    = "refs/heads/.invalid"
	reftableTimeout = 5 * time.Second
)

// Head returns the id of the commit checked out, or "" if there is none yet.
func (r *Repo) Head() string {
	name, id := r.resolveHead()
	if name == reftableHead {
		id = r.askGit("rev-parse", "--quiet", "--verify", "HEAD")
	}
	if !isObjectID(id) {
		return ""
	}
	return id
}

func (r *Repo) askGit(args ...string) string {
	ctx, cancel := context.WithTimeout(context.Background(), reftableTimeout)
	defer cancel()
	out, err := r.git(ctx, args...)
	if err != nil {
		return ""
	}
	return strings.TrimSpace(string(out))
}

// resolveHead follows HEAD to the last ref of its chain and that ref's value.
func (r *Repo) resolveHead() (name, value string) {
	name = "HEAD"
	for range maxSymbolicDepth {
		// Loose before packed: git packs a ref before it removes the loose file.
		if value = r.looseRef(name); value == "" {
			return name, packedRef(filepath.Join(r.CommonDir, "packed-refs"), name)
		}
		target, symbolic := refTarget(value)
		if !symbolic {
			return name, value
		}
		name = target
	}
	return "", ""
}

func (r *Repo) looseRef(name string) string {
	path := filepath.Join(r.CommonDir, name)
	for _, private := range []string{"HEAD", "refs/worktree/", "refs/bisect/", "refs/rewritten/"} {
		if strings.HasPrefix(name, private) {
			path = filepath.Join(r.GitDir, name)
		}
	}
	if target, err := os.Readlink(path); err == nil && strings.HasPrefix(target, "refs/") {
		return "ref: " + target // core.preferSymlinkRefs
	}
	return strings.TrimSpace(readLine(path))
}

func refTarget(value string) (name string, symbolic bool) {
	name, symbolic = strings.CutPrefix(value, "ref:")
	name = strings.TrimSpace(name)
	return name, symbolic && strings.HasPrefix(name, "refs/") && !strings.Contains(name, "..")
}

func isObjectID(s string) bool {
	return (len(s) == 2*sha1Size || len(s) == 2*sha256Size) && strings.Trim(s, "0123456789abcdef") == ""
}

// packedRef looks name up in a packed-refs file, by bisection if it is sorted.
func packedRef(path, name string) string {
	f, size, err := openRegular(path)
	if err != nil {
		return ""
	}
	defer f.Close()
	lines := bufio.NewReaderSize(f, 512)
	// skipLine moves to the first line that starts after offset.
	skipLine := func(offset int) {
		lines.Reset(io.NewSectionReader(f, int64(offset), size))
		_, _ = lines.ReadString('\n') // nextPacked meets the same error
	}
	header, _ := lines.ReadString('\n')
	if strings.HasPrefix(header, "# pack-refs with:") && strings.Contains(header, " sorted") {
		skipLine(sort.Search(int(size), func(offset int) bool {
			skipLine(offset)
			_, ref := nextPacked(lines)
			return ref == "" || ref >= name
		}))
		if id, ref := nextPacked(lines); ref == name {
			return id
		}
		return ""
	}
	lines = bufio.NewReader(io.NewSectionReader(f, 0, size))
	for {
		if id, ref := nextPacked(lines); ref == name || ref == "" {
			return id
		}
	}
}

// nextPacked returns the next ref, passing over comments and peeled tags.
func nextPacked(lines *bufio.Reader) (id, name string) {
	for {
		line, err := lines.ReadString('\n')
		if err != nil {
			return "", ""
		}
		if id, name, ok := strings.Cut(line[:len(line)-1], " "); ok && line[0] != '#' {
			return id, name
		}
	}
}
