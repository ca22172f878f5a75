package gitrepo

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"path/filepath"
)

// joinSplit applies a split index to the shared one that its link names. Asking
// git would write to the repository: git touches the shared file on every read.
func joinSplit(own *Tracked, link []byte, gitDir string, hashSize int) (*Tracked, error) {
	if len(link) < hashSize {
		return nil, errIndexFormat
	}
	id := link[:hashSize]
	if bytes.Equal(id, make([]byte, hashSize)) {
		return own, nil
	}
	shared, _, err := readIndex(filepath.Join(gitDir, "sharedindex."+hex.EncodeToString(id)), hashSize)
	if err != nil {
		return nil, err
	}
	deleted, ok := decodeBitmap(link[hashSize:], len(shared.starts))
	if !ok {
		return nil, errIndexFormat
	}
	joined := &Tracked{}
	next := 0
	for next < len(own.starts) && len(own.name(next)) == 0 {
		next++ // replaces a shared entry and keeps its name
	}
	for i := range shared.starts {
		for ; next < len(own.starts) && bytes.Compare(own.name(next), shared.name(i)) < 0; next++ {
			joined.add(own.name(next))
		}
		if !deleted[i] {
			joined.add(shared.name(i))
		}
	}
	for ; next < len(own.starts); next++ {
		joined.add(own.name(next))
	}
	return joined, nil
}

// decodeBitmap returns the first n bits of an EWAH bitmap. Each marker word
// holds a bit, how many words repeat it, and how many literal words follow.
func decodeBitmap(data []byte, n int) (bits []bool, ok bool) {
	const wordSize = 8
	bits = make([]bool, n)
	if len(data) < wordSize {
		return bits, len(data) == 0
	}
	words := int(binary.BigEndian.Uint32(data[4:]))
	if words >= len(data)/wordSize {
		return nil, false
	}
	at, literals := 0, 0
	for i := 1; i <= words; i++ {
		word := binary.BigEndian.Uint64(data[i*wordSize:])
		if literals > 0 {
			literals--
			for end := min(n, at+64); at < end; at, word = at+1, word>>1 {
				bits[at] = word&1 != 0
			}
			continue
		}
		literals = int(word >> 33)
		for end := min(n, at+64*int(uint32(word>>1))); at < end; at++ {
			bits[at] = word&1 != 0
		}
	}
	return bits, literals == 0
}
