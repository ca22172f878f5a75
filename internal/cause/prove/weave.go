package prove

import (
	"bytes"
	"slices"

	"timemachine/internal/base/linediff"
	"timemachine/internal/engine/snapshot"
	"timemachine/internal/git/object"
)

// weave takes a chain apart into hunks, so that any choice of them makes a state.
// It keeps every line that a file ever had, with the hunks that added and removed it.
type weave struct {
	db    *object.DB
	chain chain
	hunks []hunk // oldest first
	// first and last are each changed file's text at the two ends of the chain.
	first, last map[string]*text
}

// hunk is one step's change to adjacent lines, or to a whole file that is new, gone or no text.
type hunk struct {
	link           int
	path           string // empty if the step changed only folders
	from, text     *text  // they differ if it changes the whole file
	removed, added [][]byte
	// on lists the earlier hunks whose lines this one changes.
	on []int
	// movedTo has the files that its lines were later moved to.
	movedTo []string
}

// text is a file from one change of the whole to the next.
type text struct {
	file  snapshot.File
	lines []line
	// hunks has all that changed it. If maker is not none, that is the first.
	hunks []int
	maker int
	// woven says that lines of earlier hunks were moved here.
	woven bool
}

type line struct {
	text           []byte
	adder, remover int
	// A moved line also needs the hunk that pasted it, and is gone from its old place with the one that cut it.
	pasted, cut set
}

const none = -1

// changer is the hunk that removed the line, or else the one that added it.
func (l line) changer() int {
	if l.remover != none {
		return l.remover
	}
	return l.adder
}

func (l line) isIn(some set) bool {
	return (l.adder == none || some.has(l.adder)) && !some.has(l.remover) && len(l.pasted.minus(some)) == 0 && !slices.ContainsFunc(l.cut, some.has)
}

func newWeave(db *object.DB, states chain) (*weave, error) {
	w := &weave{db: db, chain: states, first: map[string]*text{}, last: map[string]*text{}}
	for i := 1; i < len(states); i++ {
		changes, _, err := snapshot.Compare(states[i-1].files, states[i].files)
		if err != nil {
			return nil, err
		} else if len(changes) == 0 {
			w.hunks = append(w.hunks, hunk{link: i})
		}
		for _, c := range changes {
			if err := w.add(i, c); err != nil {
				return nil, err
			}
		}
	}
	w.followMoves()
	return w, nil
}

func (w *weave) add(link int, c snapshot.Change) error {
	var sides [2][][]byte
	byLine := c.Old.Mode == c.New.Mode && c.Old.Perm == c.New.Perm && c.Old.ID != c.New.ID
	for i, f := range []snapshot.File{c.Old, c.New} {
		texts, err := readTexts(w.db, f)
		if err != nil {
			return err
		}
		sides[i], byLine = linediff.Lines(bytes.Join(texts, nil)), byLine && texts != nil
	}
	t := w.last[c.Path]
	if t == nil {
		t = newText(c.Old, sides[0], none)
		w.first[c.Path], w.last[c.Path] = t, t
	}
	if byLine {
		w.edit(hunk{link: link, path: c.Path, from: t, text: t}, sides[0], sides[1])
		return nil
	}
	w.last[c.Path] = newText(c.New, sides[1], len(w.hunks))
	w.hunks = append(w.hunks, hunk{link: link, path: c.Path, from: t, text: w.last[c.Path], removed: sides[0], added: sides[1], on: t.hunks})
	return nil
}

func newText(f snapshot.File, lines [][]byte, maker int) *text {
	t := &text{file: f, maker: maker}
	if maker != none {
		t.hunks = []int{maker}
	}
	for _, l := range lines {
		t.lines = append(t.lines, line{text: l, adder: maker, remover: none})
	}
	return t
}

// edit adds a hunk like h for each difference between two versions of h's text.
func (w *weave) edit(h hunk, before, after [][]byte) {
	t := h.text
	var shown []int // where each line of before is, and then the end
	for i, l := range t.lines {
		if l.remover == none {
			shown = append(shown, i)
		}
	}
	shown = append(shown, len(t.lines))
	var lines []line
	done := 0
	for _, e := range linediff.Edits(before, after) {
		id, start, end := len(w.hunks), 0, shown[e.OldEnd]
		h.removed, h.added, h.on = cloneLines(before[e.OldStart:e.OldEnd]), cloneLines(after[e.NewStart:e.NewEnd]), []int{t.maker}
		if e.OldStart > 0 {
			start = shown[e.OldStart-1] + 1
		}
		// The old versions of the next line stay with it, behind what is added here.
		for end > start && t.lines[end-1].remover != none && len(w.hunks[t.lines[end-1].remover].added) > 0 {
			end--
		}
		for i := start; i < end; i++ {
			if l := &t.lines[i]; l.remover == none {
				l.remover, h.on = id, append(h.on, l.adder)
			} else if len(w.hunks[l.remover].added) == 0 { // this may put back what that took away
				h.on = append(h.on, l.remover)
			}
		}
		if start > 0 && end < len(t.lines) && t.lines[start-1].adder == t.lines[end].adder {
			h.on = append(h.on, t.lines[end].adder)
		}
		h.on = slices.DeleteFunc(slices.Compact(h.on), func(on int) bool { return on == none })
		lines, done = append(lines, t.lines[done:end]...), end
		for _, l := range h.added {
			lines = append(lines, line{text: l, adder: id, remover: none})
		}
		w.hunks, t.hunks = append(w.hunks, h), append(t.hunks, id)
	}
	t.lines = append(lines, t.lines[done:]...)
}

// cloneLines lets go of the version of a file that the lines are from.
func cloneLines(lines [][]byte) [][]byte { return linediff.Lines(bytes.Join(lines, nil)) }

// state is the chain's first with some hunks, which must include those that they are on.
func (w *weave) state(some set) (*snapshot.Snapshot, error) {
	link, texts := 0, map[string]*text{}
	for _, id := range some {
		link, texts[w.hunks[id].path] = w.hunks[id].link, w.hunks[id].text
	}
	files := map[string]snapshot.File{}
	var paths []string
	for _, id := range w.upTo(link).minus(some) {
		paths = append(append(paths, w.hunks[id].path), w.hunks[id].movedTo...)
	}
	for _, path := range paths {
		if _, done := files[path]; done || path == "" {
			continue
		}
		t := texts[path]
		if t == nil {
			files[path] = w.first[path].file
			continue
		} else if !t.woven && !slices.ContainsFunc(t.hunks, func(id int) bool { return id != t.maker && some.has(id) }) {
			files[path] = t.file
			continue
		}
		var data []byte
		for _, l := range t.lines {
			if l.isIn(some) {
				data = append(data, l.text...)
			}
		}
		var err error
		if files[path], err = withText(w.db, t.file, data); err != nil {
			return nil, err
		}
	}
	return overlay(w.chain[link].files, files)
}

// upTo returns the hunks that lead to a place in the chain.
func (w *weave) upTo(link int) (some set) {
	for id := 0; id < len(w.hunks) && w.hunks[id].link <= link; id++ {
		some = append(some, id)
	}
	return some
}

func (w *weave) all() set { return w.upTo(len(w.chain)) }

// withEarlier adds the hunks that some are on.
func (w *weave) withEarlier(some set) set {
	in := make([]bool, len(w.hunks))
	for id := len(in) - 1; id >= 0; id-- {
		if in[id] = in[id] || some.has(id); in[id] {
			for _, on := range w.hunks[id].on {
				in[on] = true
			}
		}
	}
	return w.all().where(func(id int) bool { return in[id] })
}

// withLater adds the hunks that are on some.
func (w *weave) withLater(some set) (more set) {
	for id, h := range w.hunks {
		if some.has(id) || slices.ContainsFunc(h.on, more.has) {
			more = append(more, id)
		}
	}
	return more
}

// set is some hunks of a weave, by their places, in rising order.
type set []int

func (s set) has(id int) bool {
	_, found := slices.BinarySearch(s, id)
	return found
}

func (s set) where(keep func(int) bool) set {
	return slices.DeleteFunc(slices.Clone(s), func(id int) bool { return !keep(id) })
}

func (s set) minus(other set) set { return s.where(func(id int) bool { return !other.has(id) }) }

func union(sets ...set) set {
	all := slices.Concat(sets...)
	slices.Sort(all)
	return slices.Compact(all)
}

// split divides s by a key, in the order in which the keys first come.
func (s set) split(key func(int) any) (parts []set) {
	places := map[any]int{}
	for _, id := range s {
		k := key(id)
		if _, ok := places[k]; !ok {
			places[k], parts = len(parts), append(parts, nil)
		}
		parts[places[k]] = append(parts[places[k]], id)
	}
	return parts
}

// inFiles returns the hunks that change any of the paths.
func (w *weave) inFiles(paths []string) set {
	return w.all().where(func(id int) bool { return slices.Contains(paths, w.hunks[id].path) })
}
