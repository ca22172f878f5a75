package wildmatch

import (
	"iter"
	"math/bits"
	"strings"
)

// ByteSet is a set of bytes.
type ByteSet [4]uint64

const allBits = 1<<64 - 1

var anyInName = ByteSet{allBits &^ (1 << '/'), allBits, allBits, allBits}

// Has reports whether c is in the set.
func (s *ByteSet) Has(c byte) bool { return s[c/64]&(1<<(c%64)) != 0 }

// All yields the members.
func (s *ByteSet) All() iter.Seq[byte] {
	return func(yield func(byte) bool) {
		for i, word := range s {
			for ; word != 0; word &= word - 1 {
				if !yield(byte(i*64 + bits.TrailingZeros64(word))) {
					return
				}
			}
		}
	}
}

func (s *ByteSet) add(c byte) { s[c/64] |= 1 << (c % 64) }

func (s *ByteSet) addRange(lo, hi byte, fold bool) {
	for c := int(lo); c <= int(hi); c++ {
		s.add(byte(c))
		if fold {
			s.add(lower(byte(c)))
		}
	}
}

// parseSet reads a bracket expression from just after its "[". It returns the
// set and the bytes used, or nil when the expression is malformed.
func parseSet(glob string, fold bool) (*ByteSet, int) {
	set := new(ByteSet)
	start := 0
	negated := strings.HasPrefix(glob, "!") || strings.HasPrefix(glob, "^")
	if negated {
		start++
	}
	var prev byte // the member that may start a range, or 0
	bracket := -1 // the next "]", kept so that a long run of "[:" is searched once
	for i := start; i < len(glob); i++ {
		c := glob[i]
		if bracket < i {
			if bracket = i + strings.IndexByte(glob[i:], ']'); bracket < i {
				break
			}
		}
		switch {
		case c == ']' && i > start:
			for w := range set {
				if negated {
					set[w] = ^set[w]
				}
				set[w] &= anyInName[w]
			}
			return set, i + 1
		case c == '-' && prev != 0 && glob[i+1] != ']':
			if i++; glob[i] == '\\' {
				i++
			}
			set.addRange(prev, glob[i], fold)
			prev = 0
		case c == '[' && glob[i+1] == ':' && bracket > i+2 && glob[bracket-1] == ':':
			ranges := classRanges(glob[i+2 : bracket-1])
			if ranges == "" {
				return nil, 0
			}
			for ; ranges != ""; ranges = ranges[2:] {
				set.addRange(ranges[0], ranges[1], fold)
			}
			i, prev = bracket, 0
		default:
			if c == '\\' {
				i++
			}
			prev = glob[i]
			set.add(prev) // git folds ranges and classes, but not single members
		}
	}
	return nil, 0
}

// classRanges gives a POSIX class as pairs of first and last byte.
func classRanges(name string) string {
	switch name {
	case "alnum":
		return "09AZaz"
	case "alpha":
		return "AZaz"
	case "blank":
		return "\t\t  "
	case "cntrl":
		return "\x00\x1f\x7f\x7f"
	case "digit":
		return "09"
	case "graph":
		return "!~"
	case "lower":
		return "az"
	case "print":
		return " ~"
	case "punct":
		return "!/:@[`{~"
	case "space":
		return "\t\n\r\r  "
	case "upper":
		return "AZ"
	case "xdigit":
		return "09AFaf"
	}
	return ""
}
