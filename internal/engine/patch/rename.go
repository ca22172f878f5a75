package patch

import (
	"bytes"
	"cmp"
	"fmt"
	"hash/crc32"
	"maps"
	"path"
	"slices"

	"timemachine/internal/engine/snapshot"
	"timemachine/internal/git/object"
)

const (
	// minSimilarity is git's own threshold for a rename, in percent.
	minSimilarity = 50
	// sideBudget is about how many bytes of deleted files are compared, and as
	// many of added ones; fileBudget is the most that one file may take.
	sideBudget = 32 << 20
	fileBudget = 8 << 20
	// commonPiece is the number of files past which a line suggests none of them.
	commonPiece = 16
	// shortlistLength is how many deleted files an added one is measured against.
	shortlistLength = 4
)

// candidate is an added or deleted file; change is its index among the changes.
type candidate struct {
	change int
	lineHashes
}

// pairing is a possible rename, as two indexes among the changes.
type pairing struct{ from, to, score int }

// FindRenames turns a deletion and an addition that are at least half alike
// into one rename, in the addition's place. Files past a fixed amount of
// reading stay as they are, which makes the patch longer but no less right.
func FindRenames(db *object.DB, changes []snapshot.Change) ([]snapshot.Change, error) {
	var deleted, added []int
	for i, c := range changes {
		switch {
		case isRegular(c.Old) && c.New.IsZero():
			deleted = append(deleted, i)
		case isRegular(c.New) && c.Old.IsZero():
			added = append(added, i)
		}
	}
	if len(deleted) == 0 || len(added) == 0 {
		return changes, nil
	}
	sources, err := readCandidates(db, changes, deleted)
	if err != nil {
		return nil, err
	}
	targets, err := readCandidates(db, changes, added)
	if err != nil {
		return nil, err
	}

	result := slices.Clone(changes)
	taken := make([]bool, len(changes))
	for _, p := range rankPairings(changes, sources, targets) {
		if !taken[p.from] && !taken[p.to] {
			taken[p.from], taken[p.to] = true, true
			result[p.to].From, result[p.to].Old = changes[p.from].Path, changes[p.from].Old
			result[p.from] = snapshot.Change{}
		}
	}
	return slices.DeleteFunc(result, func(c snapshot.Change) bool { return c.Path == "" }), nil
}

func readCandidates(db *object.DB, changes []snapshot.Change, indexes []int) ([]candidate, error) {
	var candidates []candidate
	budget := int64(sideBudget)
	for _, i := range indexes {
		if budget <= 0 {
			break
		}
		id := cmp.Or(changes[i].Old.ID, changes[i].New.ID)
		size, err := db.Size(id)
		if err != nil {
			return nil, fmt.Errorf("read %q: %w", changes[i].Path, err)
		}
		if size > fileBudget {
			continue
		}
		_, data, err := db.Read(id)
		if err != nil {
			return nil, fmt.Errorf("read %q: %w", changes[i].Path, err)
		}
		s := hashLines(data)
		candidates = append(candidates, candidate{change: i, lineHashes: s})
		// Short lines and tiny files cost more than their bytes.
		budget -= max(size, 32*int64(len(s.pieces)), 1<<10)
	}
	return candidates, nil
}

// rankPairings lists the pairs that are alike enough, best first. Among equals,
// a file that kept its name wins.
func rankPairings(changes []snapshot.Change, sources, targets []candidate) []pairing {
	holders := indexHashes(sources)
	byName := make(map[string][]int)
	for i, source := range sources {
		name := path.Base(changes[source.change].Path)
		byName[name] = append(byName[name], i)
	}
	var pairings []pairing
	for _, target := range targets {
		namesakes := byName[path.Base(changes[target.change].Path)]
		namesakes = namesakes[:min(len(namesakes), shortlistLength)]
		for _, i := range slices.Concat(namesakes, shortlist(holders, target.lineHashes)) {
			source := sources[i]
			if 100*min(source.size, target.size) < minSimilarity*max(source.size, target.size) {
				continue
			}
			if score := similarity(source.lineHashes, target.lineHashes); score >= minSimilarity {
				score *= 2
				if slices.Contains(namesakes, i) {
					score++
				}
				pairings = append(pairings, pairing{source.change, target.change, score})
			}
		}
	}
	slices.SortStableFunc(pairings, func(a, b pairing) int { return b.score - a.score })
	return pairings
}

// hashOwner says that a source has lines with some hash.
type hashOwner struct {
	lineHash
	source int32
}

func indexHashes(sources []candidate) []hashOwner {
	var holders []hashOwner
	for i, source := range sources {
		for _, p := range source.pieces {
			holders = append(holders, hashOwner{p, int32(i)})
		}
	}
	slices.SortFunc(holders, func(a, b hashOwner) int { return cmp.Compare(a.hash, b.hash) })
	return holders
}

// shortlist names the sources that share the most uncommon lines with target,
// which saves measuring every pair.
func shortlist(holders []hashOwner, target lineHashes) []int {
	shared := make(map[int]int32)
	for _, p := range target.pieces {
		start, _ := slices.BinarySearchFunc(holders, p.hash, func(h hashOwner, hash uint32) int { return cmp.Compare(h.hash, hash) })
		same := holders[start:]
		if len(same) > commonPiece && same[commonPiece].hash == p.hash {
			continue
		}
		for ; len(same) > 0 && same[0].hash == p.hash; same = same[1:] {
			shared[int(same[0].source)] += min(same[0].size, p.size)
		}
	}
	best := slices.SortedFunc(maps.Keys(shared), func(a, b int) int { return cmp.Or(cmp.Compare(shared[b], shared[a]), a-b) })
	return best[:min(len(best), shortlistLength)]
}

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
