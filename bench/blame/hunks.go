//go:build bench

package main

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"timemachine/bench/try"
	"timemachine/internal/base/linediff"
)

// release maps each path of a published package to its content.
type release map[string][]byte

func readRelease(dir string) release {
	files, tree := release{}, os.DirFS(dir)
	try.Do(fs.WalkDir(tree, ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[path], err = fs.ReadFile(tree, path)
		}
		return err
	}))
	return files
}

// hunk is one part of the diff between two releases.
type hunk struct {
	path     string
	edits    []linediff.Edit
	from, to int // its lines in the newer release, from 1
}

func (h hunk) String() string { return fmt.Sprintf("%s:%d-%d", h.path, h.from, h.to) }

// in says whether h touches one of the places, each PATH, PATH:LINE or PATH:FROM-TO.
func (h hunk) in(places ...string) bool {
	return slices.ContainsFunc(places, func(place string) bool {
		path, lines, _ := strings.Cut(place, ":")
		from, to := 0, math.MaxInt
		if n, _ := fmt.Sscanf(lines, "%d-%d", &from, &to); n == 1 {
			to = from
		}
		return path == h.path && from <= h.to && h.from <= to
	})
}

// diff holds the hunks between two releases, by path and then from the top, as git lists them.
type diff struct {
	older, newer release
	hunks        []hunk
}

func compare(older, newer release) diff {
	d, both := diff{older: older, newer: newer}, maps.Clone(older)
	maps.Copy(both, newer)
	for _, path := range slices.Sorted(maps.Keys(both)) {
		for _, edits := range linediff.Hunks(linediff.Edits(linediff.Lines(older[path]), linediff.Lines(newer[path])), 3) {
			from := edits[0].NewStart + 1
			d.hunks = append(d.hunks, hunk{path, edits, from, max(from, edits[len(edits)-1].NewEnd)})
		}
	}
	return d
}

// at returns the hunks at the places. Each place must have one.
func (d diff) at(places []string) (hunks []hunk) {
	for _, place := range places {
		if !slices.ContainsFunc(d.hunks, func(h hunk) bool { return h.in(place) }) {
			try.Do(fmt.Errorf("no hunk is at %s; there are %v", place, d.hunks))
		}
	}
	return slices.DeleteFunc(slices.Clone(d.hunks), func(h hunk) bool { return !h.in(places...) })
}

// text gives the older file with only these hunks made, or nil if there is then no file.
func (d diff) text(path string, made []hunk) []byte {
	older, newer := linediff.Lines(d.older[path]), linediff.Lines(d.newer[path])
	var lines [][]byte
	done := 0
	for _, h := range made {
		for _, e := range h.edits {
			if h.path == path {
				lines, done = slices.Concat(lines, older[done:e.OldStart], newer[e.NewStart:e.NewEnd]), e.OldEnd
			}
		}
	}
	if lines = append(lines, older[done:]...); len(lines) == 0 {
		return nil
	}
	return bytes.Join(lines, nil)
}

// put writes a file under root, or removes it if text is nil.
func put(root, path string, text []byte) {
	path = filepath.Join(root, path)
	if text != nil {
		try.Do(os.MkdirAll(filepath.Dir(path), 0o755))
		try.Do(os.WriteFile(path, text, 0o644))
	} else if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
		try.Do(err)
	}
}
