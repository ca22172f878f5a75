package prove

import (
	"bytes"
	"maps"
	"slices"

	"timemachine/internal/base/linediff"
)

const (
	// leastMoved is the fewest lines in a row that count as moved, and not as alike by chance.
	leastMoved = 3
	// longestCut is how many steps may lie between cutting lines and pasting them. Later, they are written anew.
	longestCut = 3
)

// followMoves lets lines keep their history when a step renames their file or moves them.
// An earlier hunk can then be taken out where its lines are now, and the move is not blamed for carrying it.
func (w *weave) followMoves() {
	adders := map[string][]int{}
	for id, h := range w.hunks {
		for _, passage := range passages(h.added) {
			adders[passage] = append(adders[passage], id)
		}
	}
	for cut, h := range w.hunks {
		if len(h.on) == 0 {
			continue
		}
		shared := map[int]int{}
		for _, passage := range passages(h.removed) {
			if len(adders[passage]) > maxScan {
				continue // boilerplate, as in a lock file, says nothing about where lines went
			}
			for _, id := range adders[passage] {
				if to := w.hunks[id]; to.link <= h.link+longestCut && (id != cut || h.from != h.text) && !slices.Contains(to.on, cut) {
					shared[id]++
				}
			}
		}
		pastes := slices.Sorted(maps.Keys(shared))
		slices.Reverse(pastes)
		slices.SortStableFunc(pastes, func(a, b int) int { return shared[b] - shared[a] })
		for _, paste := range pastes[:min(len(pastes), maxScan)] {
			w.follow(cut, paste)
		}
	}
}

func passages(lines [][]byte) (all []string) {
	for i := 0; i+leastMoved <= len(lines); i++ {
		if passage := bytes.Join(unspaced(lines[i:i+leastMoved]), []byte{0}); identifier.Match(passage) {
			all = append(all, string(passage))
		}
	}
	return all
}

// unspaced lets lines match that were indented anew on the way.
func unspaced(lines [][]byte) [][]byte {
	lines = slices.Clone(lines)
	for i := range lines {
		lines[i] = bytes.TrimSpace(lines[i])
	}
	return lines
}

// follow gives the lines that paste added the history of those that cut removed.
func (w *weave) follow(cut, paste int) {
	from, to := w.hunks[cut].from, w.hunks[paste].text
	places := w.placesOf(cut, paste)
	// A hunk is followed if it came before the move, and all its lines moved.
	followed := map[int]bool{}
	for _, l := range to.lines {
		if to != from { // one that is there already is not brought twice
			followed[l.adder], followed[l.remover] = false, false
		}
	}
	for i, l := range from.lines {
		_, moved := places[i]
		for _, id := range []int{l.adder, l.remover} {
			if was, met := followed[id]; id != none && id != cut {
				followed[id] = (was || !met) && moved && id != from.maker && w.hunks[id].link < min(w.hunks[cut].link, w.hunks[paste].link)
			}
		}
	}
	if maker := from.maker; len(places) > 0 && maker != none && maker < paste && to.maker == paste {
		w.hunks[paste].on = union(w.hunks[paste].on, set{maker})
	}
	hidden := map[int][]line{}
	for _, i := range slices.Sorted(maps.Keys(places)) {
		was, at := &from.lines[i], places[i]
		l := line{text: was.text, adder: paste, remover: was.remover, pasted: set{paste}}
		if followed[was.adder] {
			l.adder = was.adder
		}
		id, next := was.adder, &to.lines[at]
		switch {
		case followed[was.remover]:
			id, was.cut, hidden[at] = was.remover, set{cut}, append(hidden[at], l)
		case followed[was.adder] && (was.remover == none || was.remover == cut):
			next.adder, next.pasted = l.adder, l.pasted
		default:
			continue
		}
		if next.remover != none {
			w.hunks[next.remover].on = union(w.hunks[next.remover].on, set{id})
		}
	}
	var lines []line
	for at, l := range to.lines {
		lines = append(append(lines, hidden[at]...), l)
	}
	to.lines = lines
	for id := range followed {
		if followed[id] {
			to.woven, w.hunks[id].movedTo = true, append(w.hunks[id].movedTo, w.hunks[paste].path)
			w.hunks[cut].on = slices.DeleteFunc(slices.Clone(w.hunks[cut].on), func(on int) bool { return on == id })
		}
	}
}

// placesOf says where in paste's text the lines of cut's went. One that was gone by then goes before its successor.
func (w *weave) placesOf(cut, paste int) map[int]int {
	from, to := w.hunks[cut].from, w.hunks[paste].text
	var removed, added []int
	for i, l := range from.lines {
		if l.remover == cut || l.remover == none && from != w.hunks[cut].text {
			removed = append(removed, i)
		}
	}
	for i, l := range to.lines {
		if (l.adder == paste || l.pasted.has(paste)) && (l.remover == none || l.remover > paste) {
			added = append(added, i)
		}
	}
	places := map[int]int{}
	if len(removed) != len(w.hunks[cut].removed) || len(added) != len(w.hunks[paste].added) {
		return places
	}
	a, b := 0, 0
	for _, e := range append(linediff.Edits(unspaced(w.hunks[cut].removed), unspaced(w.hunks[paste].added)), linediff.Edit{OldStart: len(removed)}) {
		for long := e.OldStart-a >= leastMoved; long && a < e.OldStart; a, b = a+1, b+1 {
			places[removed[a]] = added[b]
			for i := removed[a] - 1; i >= 0 && from.lines[i].remover != none && from.lines[i].remover < cut && (a == 0 || i > removed[a-1]); i-- {
				places[i] = added[b]
			}
		}
		a, b = e.OldEnd, e.NewEnd
	}
	return places
}
