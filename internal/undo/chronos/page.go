package chronos

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"path"
	"slices"
	"sort"
	"strings"
	"unicode/utf8"

	"timemachine/internal/base/fail"
	"timemachine/internal/engine/snapshot"
	"timemachine/internal/engine/store"
	"timemachine/internal/git/object"
	"timemachine/internal/session/mask"
)

// Page says how much of a difference one answer holds.
type Page struct {
	// Path, if set, is the one file or folder to compare.
	Path string
	// Offset is how many characters of the patch to pass over.
	Offset int
	// MaxChars, if set, bounds the patch in place of MaxBytes. So does maxDiffChars, always.
	MaxChars int
	// MaxBytes, if set, bounds the whole answer as JSON.
	MaxBytes int
}

// choose keeps the changes and the gaps that are under Path.
func (p Page) choose(st *store.Store, changes []snapshot.Change, gaps map[string]string) ([]snapshot.Change, error) {
	under, inside := path.Clean(p.Path), true
	if path.IsAbs(under) {
		under, inside = st.Rel(store.Resolve(under))
	}
	if !inside || snapshot.Within(under, "..") {
		return nil, fail.Usage("%.200q is outside the project", p.Path).Hint("give a file or a folder as the diff names it")
	}
	if under == "." || under == "" {
		return changes, nil
	}
	known := slices.Collect(maps.Keys(gaps))
	for _, c := range changes {
		known = append(known, c.Path, c.From)
	}
	chosen := st.Spellings(snapshot.Paths{under}, known)
	maps.DeleteFunc(gaps, func(gap, _ string) bool { return !chosen.Enters(gap) })
	return slices.DeleteFunc(changes, func(c snapshot.Change) bool { return !chosen.Match(c.Path) && !chosen.Match(c.From) }), nil
}

// write fills in the page's part of the patch. It masks before it cuts, and reads no file past the cut.
func (d *Difference) write(db *object.DB, changes []snapshot.Change, p Page, maxDiffChars int) error {
	chars, room := min(cmp.Or(p.MaxChars, maxDiffChars), maxDiffChars), math.MaxInt
	if p.MaxBytes > 0 {
		if d.shortenLists(p.MaxBytes / 2); p.MaxChars == 0 {
			const least, forRest = 100, 300
			room = max(least, p.MaxBytes-jsonSize(d)-forRest)
			chars = min(chars, room)
		}
	}
	var text []rune
	files, skip := mask.NewReader(db), p.Offset
	for _, c := range changes {
		if len(text) > chars {
			break
		}
		part, err := maskedPatch(db, files, c)
		if err != nil {
			return err
		}
		for _, r := range part {
			if skip > 0 {
				skip--
			} else if text = append(text, r); len(text) > chars {
				break
			}
		}
	}
	if skip > 0 {
		return fail.Usage("offset %d is past the end of the diff, which has %d characters", p.Offset, p.Offset-skip).Hint("leave offset out to start again")
	}
	n := sort.Search(min(len(text), chars), func(n int) bool { return jsonSize(string(text[:n+1])) > room })
	d.Diff, d.Truncated = string(text[:n]), n < len(text)
	if !d.Truncated {
		return nil
	}
	// A count of characters is kept to the letter. Otherwise a page ends with a line, unless that would leave it half empty.
	if end := strings.LastIndexByte(d.Diff, '\n') + 1; p.MaxChars == 0 && n < maxDiffChars && end > len(d.Diff)/2 {
		d.Diff = d.Diff[:end]
	}
	if d.NextOffset = p.Offset + utf8.RuneCountInString(d.Diff); p.MaxBytes > 0 {
		d.Rest = strings.TrimSpace(d.Rest + " The diff goes on: repeat the call with offset set to next_offset, or give path for one file or folder.")
	}
	return nil
}

// shortenLists drops entries from the ends of the lists until all but the patch fits in room.
func (d *Difference) shortenLists(room int) {
	lines := strings.SplitAfter(d.Stat, "\n")
	files, total := lines[:len(lines)-1], lines[len(lines)-1]
	for n := maxPaths; n > 0 && jsonSize(d) > room; {
		n = n * 3 / 4
		d.Stat = strings.Join(files[:min(len(files), n)], "") + total
		d.NewFiles, d.NotCovered = d.NewFiles[:min(len(d.NewFiles), n)], d.NotCovered[:min(len(d.NotCovered), n)]
		d.Rest = fmt.Sprintf("Each list of paths ends after %d; give path to list one folder.", n)
	}
}

// jsonSize is at least the size of v in any JSON encoder's hands, since it counts <, > and & as escapes.
func jsonSize(v any) int {
	data, _ := json.Marshal(v) // strings and numbers always encode
	return len(data)
}
