package object

import (
	"cmp"
	"encoding/binary"

	"timemachine/internal/base/memo"
)

// maxDeltaResult is twice the size past which git stops making deltas.
const maxDeltaResult = 1 << 30

func cutDeltaSizes(delta []byte) (base, result int, steps []byte, err error) {
	var sizes [2]int
	for i := range sizes {
		size, n := binary.Uvarint(delta)
		if n <= 0 || size > maxDeltaResult {
			return 0, 0, nil, corrupt("delta states an impossible size")
		}
		sizes[i], delta = int(size), delta[n:]
	}
	return sizes[0], sizes[1], delta, nil
}

func applyDelta(base, delta []byte) ([]byte, error) {
	baseSize, size, steps, err := cutDeltaSizes(delta)
	if err != nil {
		return nil, err
	}
	// A dry run comes first, so that a damaged size allocates nothing.
	var total int64
	ok := walkDelta(base, steps, func(piece []byte) { total += int64(len(piece)) })
	if !ok || baseSize != len(base) || total != int64(size) {
		return nil, corrupt("delta does not fit its base")
	}
	result := make([]byte, 0, size)
	walkDelta(base, steps, func(piece []byte) { result = append(result, piece...) })
	return result, nil
}

// walkDelta emits the pieces of the result, and reports whether all steps were valid.
func walkDelta(base, steps []byte, emit func([]byte)) bool {
	for len(steps) > 0 {
		op := steps[0]
		steps = steps[1:]
		if op&0x80 == 0 { // that many literal bytes follow
			if op == 0 || int(op) > len(steps) {
				return false
			}
			emit(steps[:op])
			steps = steps[op:]
			continue
		}
		// The low bits say which of four offset and three length bytes follow.
		var fields uint64
		for bit := range 7 {
			if op>>bit&1 == 0 {
				continue
			}
			if len(steps) == 0 {
				return false
			}
			fields |= uint64(steps[0]) << (8 * bit)
			steps = steps[1:]
		}
		offset, length := fields&0xffffffff, cmp.Or(fields>>32, 1<<16)
		if offset+length > uint64(len(base)) {
			return false
		}
		emit(base[offset : offset+length])
	}
	return true
}

const (
	baseCacheBytes   = 16 << 20
	baseCacheEntries = 1024
)

// rebuilt is a whole object from a chain of deltas.
type rebuilt struct {
	kind Kind
	data []byte
}

type baseKey struct {
	pack   *pack
	offset int64
}

// baseCache keeps the objects rebuilt last, because neighbouring snapshots
// share most of their chains.
type baseCache = memo.Cache[baseKey, rebuilt]

func newBaseCache() *baseCache { return memo.New[baseKey, rebuilt](baseCacheEntries, baseCacheBytes) }
