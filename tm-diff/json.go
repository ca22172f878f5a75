package main

import (
	"fmt"
	"maps"
	"slices"
	"unicode/utf8"

	"timemachine/internal/engine/patch"
	"timemachine/internal/engine/snapshot"
	"timemachine/internal/git/object"
	"timemachine/internal/session/timeline"
)

// record is the answer to --json.
type record struct {
	From     string          `json:"from"`
	To       string          `json:"to"`
	Files    []fileRecord    `json:"files"`
	Added    int             `json:"added"`
	Removed  int             `json:"removed"`
	Skipped  []timeline.Skip `json:"skipped,omitempty"`
	Patch    string          `json:"patch,omitempty"`
	PatchB64 []byte          `json:"patch_b64,omitempty"` // when Patch is not UTF-8
}

type fileRecord struct {
	timeline.File
	Added   int    `json:"added"`
	Removed int    `json:"removed"`
	Binary  bool   `json:"binary,omitempty"`
	OldMode string `json:"old_mode,omitempty"`
	NewMode string `json:"new_mode,omitempty"`
}

func (c *comparison) record(withPatch bool) (*record, error) {
	stats, err := patch.Stats(c.db, c.changes)
	if err != nil {
		return nil, err
	}
	r := &record{From: c.from.Name, To: c.to.Name, Files: []fileRecord{}}
	for _, s := range stats {
		r.Added += s.Added
		r.Removed += s.Removed
		r.Files = append(r.Files, fileRecord{
			File:  timeline.NewFile(s.Path, s.Letter(), s.From),
			Added: s.Added, Removed: s.Removed, Binary: s.Binary,
			OldMode: mode(s.Old), NewMode: mode(s.New),
		})
	}
	for _, path := range slices.Sorted(maps.Keys(c.skipped)) {
		r.Skipped = append(r.Skipped, timeline.Skip{Path: timeline.NewPath(path), Reason: c.skipped[path]})
	}
	if !withPatch {
		return r, nil
	}
	if r.Patch, err = patch.Text(c.db, c.changes); !utf8.ValidString(r.Patch) {
		r.PatchB64 = []byte(r.Patch)
	}
	return r, err
}

// mode spells a mode as git does, but with all of the file's permissions.
func mode(f snapshot.File) string {
	if f.IsZero() {
		return ""
	}
	return fmt.Sprintf("%o", f.Mode&^0o777|object.Mode(f.Perm))
}
