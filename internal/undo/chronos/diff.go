package chronos

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"timemachine/internal/base/fail"
	"timemachine/internal/base/words"
	"timemachine/internal/engine/patch"
	"timemachine/internal/engine/snapshot"
	"timemachine/internal/git/object"
	"timemachine/internal/session/history"
	"timemachine/internal/session/mask"
	"timemachine/internal/session/timeline"
)

// Span says what to compare: what the step of checkpoint Of changed, or From and To.
type Span struct{ Of, From, To string }

// Difference is a masked patch and its summary.
type Difference struct {
	From       string          `json:"from"`
	To         string          `json:"to"`
	Diff       string          `json:"diff"`
	Stat       string          `json:"stat"`
	FilesTotal int             `json:"files_total"`
	NewFiles   []string        `json:"new_files"`
	NotCovered []timeline.Skip `json:"not_covered"`
	Truncated  bool            `json:"truncated"`
	// NextOffset is where the rest of a truncated patch begins.
	NextOffset int `json:"next_offset,omitempty"`
	// Rest says how to get what a bounded answer leaves out.
	Rest string `json:"rest,omitempty"`
	// Note says why latest is older than the last call.
	Note string `json:"note,omitempty"`
}

// Diff compares two states, and returns one page of the difference.
func Diff(ctx context.Context, h *history.History, span Span, page Page) (*Difference, error) {
	points, err := span.points(h)
	if err != nil {
		return nil, err
	}
	if points[0].Step == nil && points[1].Step == nil {
		return nil, fail.Usage("both sides are %s", Worktree).Hint("name a checkpoint to compare it with")
	}
	ctx, cancel := context.WithTimeout(ctx, h.Store.Settings.Timeout)
	defer cancel()
	var states [2]*history.State
	for i, point := range points {
		if states[i], err = h.Files(ctx, point); err != nil {
			return nil, explainTimeout(h, err)
		}
	}
	changes, gaps, err := compare(h.Store.DB, states[0], states[1])
	if err != nil {
		return nil, err
	}
	if changes, err = page.choose(h.Store, changes, gaps); err != nil {
		return nil, err
	}
	d := &Difference{From: points[0].Name, To: points[1].Name, FilesTotal: len(changes), NewFiles: []string{}, NotCovered: []timeline.Skip{}}
	for _, path := range slices.Sorted(maps.Keys(gaps))[:min(len(gaps), maxPaths)] {
		d.NotCovered = append(d.NotCovered, timeline.Skip{Path: timeline.NewPath(path), Reason: gaps[path]})
	}
	if d.Note, err = passedOver(h, span.Of+span.From, points[0]); err != nil {
		return nil, err
	}
	if err := d.summarise(h.Store.DB, changes); err != nil {
		return nil, err
	}
	return d, d.write(h.Store.DB, changes, page, h.Store.Settings.MaxDiffChars)
}

func (s Span) points(h *history.History) (points [2]history.Point, err error) {
	switch {
	case s.Of != "" && s.From+s.To != "":
		return points, fail.Usage("give checkpoint_id, or from_checkpoint and to_checkpoint, but not both")
	case s.Of == "" && s.From == "":
		return points, fail.Usage("name a checkpoint").Hint("give checkpoint_id for what that one changed, or from_checkpoint for the changes since")
	case s.Of == "":
		if points[0], err = find(h, s.From); err != nil {
			return points, err
		}
		if s.To == "" {
			s.To = Worktree
		}
		points[1], err = find(h, s.To)
		return points, err
	}
	point, err := find(h, s.Of)
	if err != nil {
		return points, err
	}
	if point.Step == nil {
		return points, fail.Usage("%s is not a checkpoint", point.Name).Hint("compare a checkpoint with it instead")
	}
	// A turn is more than the one step at either of its ends.
	name := point.Step.Ref()
	if point.Turn > 0 {
		name = fmt.Sprintf("%s:t%d", point.Session.ID, point.Turn)
	}
	if points[0], err = find(h, name+"^"); err != nil {
		return points, err
	}
	points[1], err = find(h, name)
	return points, err
}

// compare sets apart, with the reason, the paths that either state does not
// cover: a file that grew too large or became ignored has not been deleted.
func compare(db *object.DB, from, to *history.State) (changes []snapshot.Change, gaps map[string]string, err error) {
	all, _, err := snapshot.Compare(from.Snapshot, to.Snapshot)
	if err != nil {
		return nil, nil, err
	}
	gaps = map[string]string{}
	for _, state := range []*history.State{from, to} {
		for path, reason := range state.Manifest().Skipped {
			gaps[string(path)] = reason
		}
	}
	if to.Step != nil && !to.Before {
		for _, skip := range to.Step.Skipped {
			gaps[skip.Name()] = skip.Reason
		}
	}
	was, is := from.Coverage(), to.Coverage()
	for _, c := range all {
		var gap string
		if c.Old.IsZero() {
			gap, err = was.Gap(c.Path, false)
		} else if c.New.IsZero() {
			gap, err = is.Gap(c.Path, false)
		}
		switch {
		case err != nil:
			return nil, nil, err
		case gap == "" || gap == snapshot.Vanished:
			changes = append(changes, c)
		default:
			gaps[c.Path] = gap
		}
	}
	changes, err = patch.FindRenames(db, snapshot.PairRenames(changes))
	return changes, gaps, err
}

func (d *Difference) summarise(db *object.DB, changes []snapshot.Change) error {
	stats, err := patch.Stats(db, changes)
	if err != nil {
		return err
	}
	var text strings.Builder
	added, removed := 0, 0
	for i, s := range stats {
		added, removed = added+s.Added, removed+s.Removed
		if s.Letter() == "A" && len(d.NewFiles) < maxPaths {
			d.NewFiles = append(d.NewFiles, s.Path)
		}
		if i >= maxPaths {
			continue
		}
		size := fmt.Sprintf("+%d -%d", s.Added, s.Removed)
		if s.Binary {
			size = "binary"
		}
		fmt.Fprintf(&text, "%s %s | %s\n", s.Letter(), words.Escape(s.Path), size)
	}
	fmt.Fprintf(&text, "%s changed, +%d -%d", words.Count(len(stats), "file"), added, removed)
	d.Stat = text.String()
	return nil
}

func maskedPatch(db *object.DB, files *mask.Reader, c snapshot.Change) (string, error) {
	var plain strings.Builder
	if err := patch.Write(&plain, db, []snapshot.Change{c}, patch.Options{}); err != nil {
		return "", err
	}
	// A binary file or a bare rename shows no line, so it is not read again.
	if !strings.Contains(plain.String(), "\n@@ ") {
		return plain.String(), nil
	}
	pair, err := files.Pair(c)
	if err != nil {
		return "", err
	}
	return pair.Patch(plain.String()), nil
}
