package revert

import (
	"cmp"
	"fmt"
	"slices"

	"timemachine/internal/base/linediff"
	"timemachine/internal/engine/snapshot"
	"timemachine/internal/git/object"
	"timemachine/internal/undo/plan"
)

// maxMerged is the size past which a text is not held in memory to be merged.
const maxMerged = 64 << 20

// Conflict is a file in which later work stands on what a step did.
type Conflict struct {
	Path string
	Step int
	// Reason is in words that follow the path.
	Reason string
	// Lines are those of the file on disk, if the conflict is about some of them.
	Lines []linediff.Range
	// Ignored says that only a kept copy holds the earlier version.
	Ignored bool
}

// ConflictError lists, by path, why steps cannot be taken out.
type ConflictError struct {
	Conflicts []Conflict
	// HasRest says that other files would change with these excluded.
	HasRest bool
}

func (e *ConflictError) Error() string {
	return fmt.Sprintf("%q %s", e.Conflicts[0].Path, e.Conflicts[0].Reason)
}

// conflict keeps a path's first conflict only: those of older steps may just follow from it.
func (d *draft) conflict(c Conflict) {
	if d.Pick {
		c.Reason = cmp.Or(pickReasons[c.Reason], c.Reason)
	}
	if !d.contested[c.Path] {
		d.contested[c.Path], d.conflicts = true, append(d.conflicts, c)
	}
}

// selected keeps the names of one file together, so that a rename is never half taken out.
func (d *draft) selected(names ...string) bool {
	return slices.ContainsFunc(names, d.Paths.Match) && slices.ContainsFunc(names, d.rest.Match) && !slices.ContainsFunc(names, d.excluded)
}

func (d *draft) excluded(path string) bool {
	return d.spared[path] || !plan.Selection{Exclude: d.Exclude}.Match(path)
}

// reverse adds to writes what takes one change out of the draft.
func (d *draft) reverse(c snapshot.Change, where *tracker, writes map[string]snapshot.File) error {
	origin := cmp.Or(c.From, c.Path)
	if last, ok := d.present[c.Path]; ok && where.step.N <= last {
		return nil
	}
	at, is, err := where.find(c)
	if err != nil || !d.selected(origin, c.Path, at) {
		return err
	}
	if is.IsZero() && !c.New.IsZero() {
		if hidden, err := d.hidden(at); hidden || err != nil {
			return err
		}
	}
	want, conflict, err := d.without(c, at, is)
	if err != nil {
		return err
	}
	if conflict.Reason != "" {
		if held, err := d.holdsLater(c, at, is); held || err != nil {
			return err
		}
		conflict.Path, conflict.Step = at, where.step.N
		d.conflict(conflict)
		return nil
	}
	// A name given since is later work, and stays.
	if at == c.Path && origin != at {
		switch occupant, err := d.files.Lookup(origin); {
		case err != nil:
			return err
		case !occupant.IsZero() && occupant != want:
			d.conflict(Conflict{Path: origin, Step: where.step.N, Reason: "was created again since"})
			return nil
		}
		writes[at], at = snapshot.File{}, origin
	} else if want == is {
		return nil
	}
	writes[at] = want
	return nil
}

// without returns the file is, which lies at path, less the change c.
func (d *draft) without(c snapshot.Change, path string, is snapshot.File) (snapshot.File, Conflict, error) {
	var why string
	switch {
	case is == c.New, is == c.Old, c.Old.IsZero() && is.ID == c.New.ID:
		return c.Old, Conflict{}, nil
	case c.Old == c.New, is.IsZero() && c.Old.ID == c.New.ID:
		return is, Conflict{}, nil
	case is.IsZero():
		why = "was deleted since"
	case c.New.IsZero():
		why = "was created again since"
	case c.Old.IsZero():
		lines, err := d.editedLines(path, c.New)
		return is, Conflict{Reason: "would be deleted, but was edited since", Lines: lines}, err
	case slices.Contains([]object.Mode{is.Mode, c.Old.Mode, c.New.Mode}, object.Symlink):
		why = "is or was a symlink, and changed again since"
	default:
		return d.mergeFile(c, path, is)
	}
	return is, Conflict{Reason: why}, nil
}

func (d *draft) mergeFile(c snapshot.Change, path string, is snapshot.File) (snapshot.File, Conflict, error) {
	// Each permission bit that the step flipped goes back, which cannot conflict.
	flipped := c.Old.Perm ^ c.New.Perm
	want := snapshot.File{Mode: object.File, ID: is.ID, Perm: is.Perm&^flipped | c.Old.Perm&flipped}
	if want.Perm&0o100 != 0 {
		want.Mode = object.Executable
	}
	if is.ID == c.New.ID {
		want.ID = c.Old.ID
	}
	if want.ID == c.Old.ID || c.Old.ID == c.New.ID {
		return want, Conflict{}, nil
	}
	texts, err := d.texts(c.New, is, c.Old)
	if texts == nil {
		return is, Conflict{Reason: "is binary or too large to merge, and changed again since"}, err
	}
	merged, lines := linediff.Merge(texts[0], texts[1], texts[2])
	if len(lines) > 0 {
		lines, err = d.onDisk(path, is, lines)
		return is, Conflict{Reason: "was edited again since", Lines: lines}, err
	}
	want.ID, err = d.put(merged)
	return want, Conflict{}, err
}

func (d *draft) put(content []byte) (object.ID, error) {
	batch := d.Store.DB.NewBatch()
	defer batch.Abort()
	id, err := batch.Put(object.Blob, content)
	if err != nil {
		return id, err
	}
	return id, batch.Commit()
}

// texts reads the files, or returns nil if one is not a text that can be merged.
func (d *draft) texts(files ...snapshot.File) ([][]byte, error) {
	var texts [][]byte
	for _, f := range files {
		if f.IsZero() || f.Mode == object.Symlink {
			return nil, nil
		}
		if size, err := d.Store.DB.Size(f.ID); err != nil || size > maxMerged {
			return nil, err
		}
		_, text, err := d.Store.DB.Read(f.ID)
		if err != nil || linediff.IsBinary(text) {
			return nil, err
		}
		texts = append(texts, text)
	}
	return texts, nil
}

// editedLines lists where the draft's file at path differs from was.
func (d *draft) editedLines(path string, was snapshot.File) ([]linediff.Range, error) {
	is, err := d.files.Lookup(path)
	if err != nil {
		return nil, err
	}
	texts, err := d.texts(was, is)
	if texts == nil {
		return nil, err
	}
	var lines []linediff.Range
	now := linediff.Lines(texts[1])
	for _, e := range linediff.Edits(linediff.Lines(texts[0]), now) {
		first := max(1, min(e.NewStart+1, len(now)))
		lines = append(lines, linediff.Range{First: first, Last: max(first, e.NewEnd)})
	}
	return d.onDisk(path, is, lines)
}

// onDisk renumbers lines of a drafted file, from which newer steps are already gone, as the user sees them.
func (d *draft) onDisk(path string, drafted snapshot.File, lines []linediff.Range) ([]linediff.Range, error) {
	present, err := d.now.Lookup(path)
	if err != nil || present.ID == drafted.ID {
		return lines, err
	}
	texts, err := d.texts(drafted, present)
	if texts == nil {
		return lines, err
	}
	edits, shift := linediff.Edits(linediff.Lines(texts[0]), linediff.Lines(texts[1])), 0
	renumber := func(line int) int {
		for ; len(edits) > 0 && edits[0].OldEnd < line; edits = edits[1:] {
			shift = edits[0].NewEnd - edits[0].OldEnd
		}
		if len(edits) > 0 && edits[0].OldStart < line {
			return max(1, min(line+shift, edits[0].NewEnd))
		}
		return line + shift
	}
	for i, l := range lines {
		lines[i] = linediff.Range{First: renumber(l.First), Last: renumber(l.Last)}
	}
	return lines, nil
}
