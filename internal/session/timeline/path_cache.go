package timeline

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io/fs"
	"os"
	"slices"
	"strings"

	"timemachine/internal/base/disk"
)

const (
	// The cache has an entry for each path of each step: the offset and the length of the step's
	// line, then the path and a NUL. After them come the length of the steps that it covers, and a
	// checksum of itself and of their end. It may be deleted.
	pathCacheName = "paths.cache"
	placeLen      = 8 + 4
	// anyPath stands in the entry of a step that may bear on every path.
	anyPath = "/"
	// minCached is the length of steps below which no cache is saved.
	minCached = 64 << 10
)

var byteOrder = binary.LittleEndian

// touching is Touching for one session.
func (s *Session) touching(path string, visit func(*Step) bool) error {
	steps, err := os.Open(s.path(stepsName))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	defer steps.Close()
	entries, err := s.pathEntries(steps)
	if err != nil {
		return err
	}
	var places [][]byte
	for len(entries) > placeLen {
		name, rest, _ := bytes.Cut(entries[placeLen:], []byte{0})
		below, begins := bytes.CutPrefix(name, []byte(path))
		if path == "" || string(name) == anyPath || begins && (len(below) == 0 || below[0] == '/') {
			places = append(places, entries[:placeLen])
		}
		entries = rest
	}
	parse := s.parser()
	for _, place := range slices.Backward(slices.CompactFunc(places, bytes.Equal)) {
		line := make([]byte, byteOrder.Uint32(place[8:]))
		if _, err := steps.ReadAt(line, int64(byteOrder.Uint64(place))); err != nil {
			return err
		}
		if step, ok := parse(line); ok && !visit(&step) {
			break
		}
	}
	return nil
}

// pathEntries brings the cache up to date with the steps, and saves it if it can.
func (s *Session) pathEntries(steps *os.File) ([]byte, error) {
	var entries []byte
	var covered int64
	saved, _ := os.ReadFile(s.path(pathCacheName))
	if n := len(saved) - placeLen; n >= 0 {
		if length := int64(byteOrder.Uint64(saved[n:])); bytes.Equal(saved[n:], seal(saved[:n], steps, length)) {
			entries, covered = saved[:n:n], length
		}
	}
	if covered >= s.Size() {
		return entries, nil
	}
	bears, whole := holdsAny(`"change"`, `_total"`, `"restore"`, `"baseline"`), true
	_, err := disk.ReadLines(s.path(stepsName), covered, func(line []byte) bool {
		if bears(line) {
			step, _ := parseStep(line)
			for _, name := range step.changedNames() {
				entries = byteOrder.AppendUint32(byteOrder.AppendUint64(entries, uint64(covered)), uint32(len(line)))
				entries = append(append(entries, name...), 0)
			}
		}
		covered, whole = covered+int64(len(line)), line[len(line)-1] == '\n'
		return true
	})
	if err == nil && whole && covered >= minCached {
		_ = disk.Publish(s.path(pathCacheName), slices.Concat(entries, seal(entries, steps, covered))) // the store may be read-only
	}
	return entries, err
}

// seal ends a cache of so many bytes of steps. It is nil if there are fewer.
func seal(entries []byte, steps *os.File, covered int64) []byte {
	var end [512]byte
	if _, err := steps.ReadAt(end[:], covered-int64(len(end))); err != nil {
		return nil
	}
	sum := crc32.Update(crc32.ChecksumIEEE(entries), crc32.IEEETable, end[:])
	return byteOrder.AppendUint32(byteOrder.AppendUint64(nil, uint64(covered)), sum)
}

// changedNames lists the paths that a step changed, or anyPath.
func (s *Step) changedNames() (names []string) {
	all := s.Kind == Baseline || s.Restore != nil || s.FilesTotal > len(s.Files) || s.IgnoredTotal > len(s.Ignored)
	for _, f := range s.Files {
		if names = append(names, f.Name()); f.From != "" {
			names = append(names, f.OldName())
		}
	}
	for _, c := range s.Ignored {
		names, all = append(names, c.Name()), all || strings.HasSuffix(c.Name(), "/")
	}
	if all {
		return []string{anyPath}
	}
	return names
}
