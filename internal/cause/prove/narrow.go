package prove

import (
	"bytes"
	"context"
	"fmt"
	"slices"

	"timemachine/internal/base/linediff"
	"timemachine/internal/engine/snapshot"
)

// maxNarrowing bounds the subsets tried, first of files and then of hunks.
const maxNarrowing = 32

// piece is one hunk of a file, or with no lines its whole change.
type piece struct {
	*snapshot.Change
	lines *[2][][]byte // old and new
	edit  linediff.Edit
}

// narrow returns the good state with as little of the step as still fails.
func (p *prover) narrow(ctx context.Context, b boundary) (least *snapshot.Snapshot, minimal bool, err error) {
	changes, _, err := snapshot.Compare(b.good, b.bad)
	if err != nil {
		return nil, false, err
	}
	files := make([]piece, len(changes))
	for i := range changes {
		files[i].Change = &changes[i]
	}
	ranks := map[string]int{}
	for i, path := range p.Suspects {
		ranks[path] = len(p.Suspects) - i
	}
	slices.SortStableFunc(files, func(a, b piece) int { return ranks[b.Path] - ranks[a.Path] })

	least = b.bad
	fails := func(unit string, of int) func([]piece) (bool, error) {
		return func(some []piece) (bool, error) {
			state, err := p.assemble(b.good, some)
			if err != nil {
				return false, err
			}
			o, err := p.try(ctx, state, fmt.Sprintf("step %d with %d of %d %s", b.step.N, len(some), of, unit))
			if o.Verdict == Fail {
				least = state
			}
			return o.Verdict == Fail, err
		}
	}
	files, fewestFiles, err := shrink(files, fails("files", len(files)))
	if err != nil {
		return nil, false, err
	}
	hunks, err := p.split(files)
	if err != nil || len(hunks) == len(files) {
		return least, fewestFiles, err
	}
	_, minimal, err = shrink(hunks, fails("hunks", len(hunks)))
	return least, minimal, err
}

func (p *prover) split(files []piece) (hunks []piece, err error) {
	for _, f := range files {
		texts, err := readTexts(p.DB, f.Old, f.New)
		if err != nil {
			return nil, err
		}
		if texts == nil || f.Old.ID == f.New.ID {
			hunks = append(hunks, f)
			continue
		}
		lines := &[2][][]byte{linediff.Lines(texts[0]), linediff.Lines(texts[1])}
		for _, edit := range linediff.Edits(lines[0], lines[1]) {
			hunks = append(hunks, piece{f.Change, lines, edit})
		}
	}
	return hunks, nil
}

// assemble applies pieces, in which each file's hunks are together and in order.
func (p *prover) assemble(base *snapshot.Snapshot, pieces []piece) (_ *snapshot.Snapshot, err error) {
	files := map[string]snapshot.File{}
	for i := 0; i < len(pieces); {
		first := pieces[i]
		if first.lines == nil {
			files[first.Path], i = first.New, i+1
			continue
		}
		var text [][]byte
		done := 0
		for ; i < len(pieces) && pieces[i].Change == first.Change; i++ {
			e := pieces[i].edit
			text = append(append(text, first.lines[0][done:e.OldStart]...), first.lines[1][e.NewStart:e.NewEnd]...)
			done = e.OldEnd
		}
		if files[first.Path], err = withText(p.DB, first.New, bytes.Join(append(text, first.lines[0][done:]...), nil)); err != nil {
			return nil, err
		}
	}
	return base.With(files)
}

// stillThere reports whether the bad state has the lines that changes add, and lacks those that they only remove.
func (p *prover) stillThere(changes []snapshot.Change) (bool, error) {
	for _, c := range changes {
		is, err := p.Bad.Lookup(c.Path)
		if err != nil {
			return false, err
		} else if is == c.New {
			continue
		}
		texts, err := readTexts(p.DB, c.Old, c.New, is)
		if err != nil || texts == nil {
			return false, err
		}
		before, after := linediff.Lines(texts[0]), linediff.Lines(texts[1])
		for _, e := range linediff.Edits(before, after) {
			lines, added := after[e.NewStart:e.NewEnd], e.NewStart < e.NewEnd
			if !added {
				lines = before[e.OldStart:e.OldEnd]
			}
			if bytes.Contains(texts[2], bytes.Join(lines, nil)) != added {
				return false, nil
			}
		}
	}
	return true, nil
}

// shrink is delta debugging: given that all items together fail, it returns
// some that do, in order. minimal says that no single one can be left out.
func shrink[T any](items []T, fails func([]T) (bool, error)) (_ []T, minimal bool, err error) {
	tries := 0
search:
	for parts := 2; len(items) > 1; {
		parts = min(parts, len(items))
		candidates := 2 * parts // each part, then all but each part
		if parts == 2 {
			candidates = 2
		}
		for k := range candidates {
			from, to := k%parts*len(items)/parts, (k%parts+1)*len(items)/parts
			some, next := items[from:to], 2
			if k >= parts {
				some, next = slices.Concat(items[:from], items[to:]), max(parts-1, 2)
			}
			if tries++; tries > maxNarrowing {
				return items, false, nil
			}
			if failed, err := fails(some); err != nil {
				return nil, false, err
			} else if failed {
				items, parts = some, next
				continue search
			}
		}
		if parts == len(items) {
			break
		}
		parts *= 2
	}
	return items, true, nil
}
