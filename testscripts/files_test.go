package testscripts

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/rogpeppe/go-internal/testscript"
)

var escapes = regexp.MustCompile(`\\([nrt\\]|x[0-9a-fA-F]{2})`)

func unescape(text string) string {
	return escapes.ReplaceAllStringFunc(text, func(escape string) string {
		plain, _ := strconv.Unquote(`"` + escape + `"`)
		return plain
	})
}

func pathOf(ts *testscript.TestScript, word string) string { return ts.MkAbs(unescape(word)) }

func number(ts *testscript.TestScript, word string) int {
	n, err := strconv.Atoi(word)
	ts.Check(err)
	return n
}

func put(ts *testscript.TestScript, path string, data []byte) {
	ts.Check(os.MkdirAll(filepath.Dir(path), 0o755))
	ts.Check(os.WriteFile(path, data, 0o644))
}

func write(ts *testscript.TestScript, args []string) {
	put(ts, pathOf(ts, args[0]), []byte(unescape(strings.Join(args[1:], " "))))
}

func holds(ts *testscript.TestScript, neg bool, args []string) {
	need(ts, args, 2)
	if got := ts.ReadFile(unescape(args[0])); (got == unescape(strings.Join(args[1:], " "))) == neg {
		ts.Fatalf("%s holds %.500q", args[0], got)
	}
}

func fill(ts *testscript.TestScript, args []string) {
	size, unit := args[1], 1
	for suffix, bytes := range map[string]int{"K": 1 << 10, "M": 1 << 20} {
		if digits, ok := strings.CutSuffix(args[1], suffix); ok {
			size, unit = digits, bytes
		}
	}
	data := make([]byte, number(ts, size)*unit)
	_, err := rand.NewChaCha8(sha256.Sum256([]byte(args[0] + args[1]))).Read(data)
	ts.Check(err)
	put(ts, pathOf(ts, args[0]), data)
}

func many(ts *testscript.TestScript, args []string) {
	for i := range number(ts, args[1]) {
		put(ts, fmt.Sprintf("%s/%d/%d.txt", pathOf(ts, args[0]), i/100, i), fmt.Appendf(nil, "%s %d\n", args[0], i))
	}
}

func special(ts *testscript.TestScript, args []string) {
	switch path := pathOf(ts, args[1]); args[0] {
	case "fifo":
		ts.Check(syscall.Mkfifo(path, 0o644))
	case "socket":
		// A socket's address is too short for a path in the work folder.
		short, err := os.MkdirTemp("", "")
		ts.Check(err)
		defer os.RemoveAll(short)
		fd, err := syscall.Socket(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
		ts.Check(err)
		defer syscall.Close(fd)
		ts.Check(syscall.Bind(fd, &syscall.SockaddrUnix{Name: short + "/s"}))
		ts.Check(os.Rename(short+"/s", path))
	default:
		ts.Fatalf("%q is neither fifo nor socket", args[0])
	}
}

func lstat(ts *testscript.TestScript, word string) fs.FileInfo {
	info, err := os.Lstat(pathOf(ts, word))
	ts.Check(err)
	return info
}

func mode(ts *testscript.TestScript, neg bool, args []string) {
	need(ts, args, 2)
	want, err := strconv.ParseUint(args[0], 8, 12)
	ts.Check(err)
	for _, name := range args[1:] {
		if got := uint64(lstat(ts, name).Sys().(*syscall.Stat_t).Mode & 0o7777); (got == want) == neg {
			ts.Fatalf("%s has mode %o", name, got)
		}
	}
}

func mtime(ts *testscript.TestScript, neg bool, args []string) {
	need(ts, args, 2)
	longAgo := time.Date(2001, 2, 3, 4, 5, 6, 0, time.UTC)
	for _, name := range args[1:] {
		switch got := lstat(ts, name).ModTime(); {
		case args[0] == "set" && !neg:
			ts.Check(os.Chtimes(pathOf(ts, name), longAgo, longAgo))
		case args[0] != "old":
			ts.Fatalf("usage: mtime set PATH..., or [!] mtime old PATH...")
		case got.Equal(longAgo) == neg:
			ts.Fatalf("%s was modified at %s", name, got)
		}
	}
}

// mark is one path in a fingerprint.
type mark struct {
	content  string // type, permissions and bytes
	identity string // inode and mtime
}

func takePrint(ts *testscript.TestScript, args []string) map[string]mark {
	root := pathOf(ts, strings.Join(args[1:], ""))
	marks := map[string]mark{}
	ts.Check(filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if os.IsPermission(err) {
			return nil // the folder's own mark is already there
		} else if err != nil {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		content := info.Mode().String()
		if target, err := os.Readlink(path); err == nil {
			content += " " + target
		} else if info.Mode().IsRegular() {
			data, err := os.ReadFile(path)
			if err != nil && !os.IsPermission(err) {
				return err
			}
			content += fmt.Sprintf(" %d bytes %.6x", info.Size(), sha256.Sum256(data))
		}
		marks["."+path[len(root):]] = mark{content, fmt.Sprint("inode ", info.Sys().(*syscall.Stat_t).Ino, " at ", info.ModTime().UnixNano())}
		return nil
	}))
	return marks
}

func fingerprint(ts *testscript.TestScript, args []string) {
	worldOf(ts).prints[args[0]] = takePrint(ts, args)
}

func compareWith(strict bool) func(*testscript.TestScript, bool, []string) {
	return func(ts *testscript.TestScript, neg bool, args []string) {
		need(ts, args, 1)
		was, now := worldOf(ts).prints[args[0]], takePrint(ts, args)
		if was == nil {
			ts.Fatalf("there is no fingerprint %q", args[0])
		}
		all := maps.Clone(was)
		maps.Copy(all, now)
		var differences []string
		for _, path := range slices.Sorted(maps.Keys(all)) {
			if strict && was[path] != now[path] || was[path].content != now[path].content && !strings.Contains(path+"/", "/.git/") {
				differences = append(differences, fmt.Sprintf("%q was %v, is %v", path, was[path], now[path]))
			}
		}
		if (len(differences) == 0) == neg {
			ts.Fatalf("%d paths differ from %s:\n%s", len(differences), args[0], strings.Join(differences, "\n"))
		}
	}
}
