package ignore

import (
	"math/bits"
	"slices"
)

// patternList is the patterns of one source, indexed so that a path is tried
// against only a few of them.
type patternList struct {
	patterns []pattern
	byName   map[string][]int // patterns without wildcards, by their last name
	blocks   []globBlock      // the others
}

const blockSize = 64

// globBlock knows, for each byte, which of its patterns let a name begin or end with it.
type globBlock struct {
	members     []int
	first, last [256]uint64
}

func newPatternList(patterns []pattern) *patternList {
	l := &patternList{patterns: patterns, byName: map[string][]int{}}
	var globs []int
	for i, p := range patterns {
		if p.glob != nil {
			globs = append(globs, i)
			continue
		}
		name := lastName(p.literal)
		l.byName[name] = append(l.byName[name], i)
	}
	l.blocks = make([]globBlock, (len(globs)+blockSize-1)/blockSize)
	for n, i := range globs {
		l.blocks[n/blockSize].add(i, &patterns[i])
	}
	return l
}

func (b *globBlock) add(index int, p *pattern) {
	bit := uint64(1) << len(b.members)
	b.members = append(b.members, index)
	first, last := p.glob.Edges()
	for c := range last.All() {
		b.last[c] |= bit
	}
	for c := range first.All() {
		b.first[c] |= bit
	}
	if start := lastName(p.literal); start != "" {
		b.first[start[0]] |= bit // the name may begin before the glob does
	}
}

// last returns the last pattern that matches path, or nil.
func (l *patternList) last(path string, isDir bool) *pattern {
	name := lastName(path)
	if name == "" {
		return nil
	}
	best := l.lastGlob(path, name, isDir)
	for _, i := range slices.Backward(l.byName[name]) {
		if i > best && l.patterns[i].matches(path, name, isDir) {
			return &l.patterns[i]
		}
	}
	if best < 0 {
		return nil
	}
	return &l.patterns[best]
}

func (l *patternList) lastGlob(path, name string, isDir bool) int {
	for n := len(l.blocks) - 1; n >= 0; n-- {
		b := &l.blocks[n]
		for candidates := b.first[name[0]] & b.last[name[len(name)-1]]; candidates != 0; {
			top := bits.Len64(candidates) - 1
			if i := b.members[top]; l.patterns[i].matches(path, name, isDir) {
				return i
			}
			candidates &^= 1 << top
		}
	}
	return -1
}

// withoutBlankets drops the patterns that ignore dir and all that is in it alike.
func (l *patternList) withoutBlankets(dir string) *patternList {
	return newPatternList(slices.DeleteFunc(slices.Clone(l.patterns), func(p pattern) bool {
		return p.blanket && p.ignores() && p.matches(dir, lastName(dir), true)
	}))
}
