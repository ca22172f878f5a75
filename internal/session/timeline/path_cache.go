package timeline

import (
	"bytes"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"

	"timemachine/internal/base/disk"
)

const (
	// The cache holds the length of the steps that it covers, the paths that they changed, and
	// that length again to show that it is whole, each ended by a NUL. It may be deleted.
	pathCacheName = "paths.cache"
	// anyPath stands for a step that may bear on every path.
	anyPath = "/"
	// minCached is the length of steps below which reading them costs no more than a cache.
	minCached = 64 << 10
)

// mayTouch is false only if no step of the session but its baseline bears on path.
func (s *Session) mayTouch(path string) bool {
	size := s.Size()
	if size < minCached || path == "" {
		return true
	}
	saved, _ := os.ReadFile(s.path(pathCacheName))
	head, _, _ := bytes.Cut(saved, []byte{0})
	covered, err := strconv.ParseInt(string(head), 10, 64)
	paths, whole := bytes.CutSuffix(saved[len(head):], []byte(string(head)+"\x00"))
	if err != nil || !whole || covered < 0 || covered > size {
		covered, paths = 0, nil
	}
	if covered < size {
		if paths, err = s.extendPathCache(paths, covered); err != nil {
			return true
		}
	}
	return holdsAny("\x00"+anyPath+"\x00", "\x00"+path+"\x00", "\x00"+path+"/")(paths)
}

// extendPathCache adds the paths of the steps from offset on, and saves the result if it can.
func (s *Session) extendPathCache(paths []byte, offset int64) ([]byte, error) {
	set := map[string]bool{}
	for name := range strings.SplitSeq(string(paths), "\x00") {
		set[name] = true
	}
	changes, unfinished := holdsAny(`"change"`, `_total"`, `"restore"`), 0
	offset, err := disk.ReadLines(s.path(stepsName), offset, func(line []byte) bool {
		if line[len(line)-1] != '\n' {
			unfinished = len(line)
		}
		if !changes(line) {
			return true
		}
		step, _ := parseStep(line)
		names, all := step.changedNames()
		if all {
			names = append(names, anyPath)
		}
		for _, name := range names {
			set[name] = true
		}
		return true
	})
	if err != nil {
		return nil, err
	}
	// The empty name sorts first, and so puts a NUL ahead of the others.
	list, covered := strings.Join(slices.Sorted(maps.Keys(set)), "\x00")+"\x00", strconv.FormatInt(offset-int64(unfinished), 10)
	_ = disk.Publish(s.path(pathCacheName), []byte(covered+list+covered+"\x00")) // the store may be read-only
	return []byte(list), nil
}
