package disk

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"
)

func must(t interface{ Fatal(...any) }, err error) {
	if err != nil {
		t.Fatal(err)
	}
}

func TestPublishReplacesAndLeavesNoTemporaryFile(t *testing.T) {
	dir := t.TempDir()
	name := filepath.Join(dir, "file")
	must(t, Publish(name, []byte("a long first version")))
	must(t, PublishDurably(name, []byte("second")))
	data, err := os.ReadFile(name)
	must(t, err)
	info, err := os.Stat(name)
	must(t, err)
	if string(data) != "second" || info.Mode().Perm() != FilePerm {
		t.Errorf("got %q with mode %v", data, info.Mode())
	}
	must(t, os.Mkdir(filepath.Join(dir, "folder"), FolderPerm))
	if Publish(filepath.Join(dir, "folder"), nil) == nil {
		t.Error("a folder was replaced")
	}
	if left, _ := filepath.Glob(filepath.Join(dir, TempPrefix+"*")); len(left) > 0 {
		t.Errorf("left behind: %q", left)
	}
}

func TestExistsSeesADanglingLink(t *testing.T) {
	link := filepath.Join(t.TempDir(), "link")
	must(t, os.Symlink("nowhere", link))
	if !Exists(link) || Exists(link+"x") {
		t.Error("Exists is wrong about the link or its absent neighbour")
	}
}

func TestLinesReadTheSameInBothDirections(t *testing.T) {
	name := filepath.Join(t.TempDir(), "log")
	// The lengths straddle the block sizes of both readers.
	lengths := rapid.OneOf(rapid.IntRange(1, 40), rapid.IntRange(32<<10-3, 32<<10+3), rapid.IntRange(64<<10-3, 200<<10))
	rapid.Check(t, func(t *rapid.T) {
		_ = os.Remove(name)
		var want, forward, backward []string
		var size int64
		for i, n := range rapid.SliceOfN(lengths, 0, 6).Draw(t, "lengths") {
			want = append(want, strings.Repeat(string(rune('a'+i)), n))
			var err error
			size, err = AppendLine(name, []byte(want[i]))
			must(t, err)
			if rapid.Bool().Draw(t, "killed before the newline") {
				size--
				must(t, os.Truncate(name, size))
			}
		}
		end, err := ReadLines(name, 0, func(line []byte) bool {
			forward = append(forward, strings.TrimSuffix(string(line), "\n"))
			return true
		})
		must(t, err)
		must(t, ReadLinesBackward(name, func(line []byte) bool { backward = append(backward, string(line)); return true }))
		slices.Reverse(backward)
		if end != size || !slices.Equal(forward, want) || !slices.Equal(backward, want) {
			t.Fatalf("of %d lines and %d bytes, read %d forward to %d and %d backward", len(want), size, len(forward), end, len(backward))
		}
	})
}

func TestReadingStopsAndResumes(t *testing.T) {
	name := filepath.Join(t.TempDir(), "log")
	must(t, os.WriteFile(name, []byte("a\nb\nc\n"), FilePerm))
	var seen string
	one := func(line []byte) bool { seen += string(line[:1]); return false }
	offset, err := ReadLines(name, 0, one)
	must(t, err)
	_, err = ReadLines(name, offset, one)
	must(t, errors.Join(err, ReadLinesBackward(name, one)))
	if seen != "abc" {
		t.Errorf("saw %q", seen)
	}
}

func TestLockExcludesUntilClosed(t *testing.T) {
	name := filepath.Join(t.TempDir(), "lock")
	ended, cancel := context.WithCancel(t.Context())
	cancel()
	held, err := Lock(ended, name)
	must(t, err)
	if _, err := Lock(ended, name); !errors.Is(err, ErrBusy) || !Locked(name) {
		t.Fatalf("a second lock gave %v", err)
	}
	must(t, held.Close())
	if Locked(name) || Locked(name+"-absent") {
		t.Error("nobody holds a lock, yet one is reported")
	}
}

func TestAWaiterLocksTheFileThatHasTheNameNow(t *testing.T) {
	name := filepath.Join(t.TempDir(), "lock")
	held, err := Lock(t.Context(), name)
	must(t, err)
	time.AfterFunc(20*time.Millisecond, func() {
		_ = os.Remove(name)
		held.Close()
	})
	next, err := Lock(t.Context(), name)
	must(t, err)
	defer next.Close()
	if !Locked(name) {
		t.Error("the waiter holds a deleted file")
	}
}
