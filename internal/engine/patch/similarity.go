package patch

import (
	"bytes"
	"cmp"
	"hash/crc32"
	"slices"
)

// pieceLength cuts long lines, and binary files, into parts that can match.
const pieceLength = 64

// lineHash says how many bytes of a file are in lines with one hash.
type lineHash struct {
	hash uint32
	size int32
}

// lineHashes is a file with the order of its lines forgotten.
type lineHashes struct {
	pieces []lineHash // sorted by hash
	size   int
}

func hashLines(data []byte) lineHashes {
	var s lineHashes
	sizes := make(map[uint32]int32)
	for line := range bytes.Lines(data) {
		// A file that moved and changed its line endings is still the same file.
		for part := range slices.Chunk(bytes.TrimRight(line, "\r\n"), pieceLength) {
			sizes[crc32.ChecksumIEEE(part)] += int32(len(part))
			s.size += len(part)
		}
	}
	s.pieces = make([]lineHash, 0, len(sizes))
	for hash, size := range sizes {
		s.pieces = append(s.pieces, lineHash{hash, size})
	}
	slices.SortFunc(s.pieces, func(a, b lineHash) int { return cmp.Compare(a.hash, b.hash) })
	return s
}

// similarity is the percentage of the larger file that both have.
func similarity(a, b lineHashes) int {
	shared := 0
	for i, j := 0, 0; i < len(a.pieces) && j < len(b.pieces); {
		x, y := a.pieces[i], b.pieces[j]
		if x.hash == y.hash {
			shared += int(min(x.size, y.size))
		}
		if x.hash <= y.hash {
			i++
		}
		if y.hash <= x.hash {
			j++
		}
	}
	return 100 * shared / max(a.size, b.size, 1)
}
