package prove

import "slices"

// maxNarrowing bounds the subsets that one shrinking tries.
const maxNarrowing = 32

// shrink is delta debugging: given that all items together are enough, it returns
// some that are, in order. minimal says that no single one can be left out.
func shrink[T any](items []T, enough func([]T) bool) (_ []T, minimal bool) {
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
				return items, false
			}
			if enough(some) {
				items, parts = some, next
				continue search
			}
		}
		if parts == len(items) {
			break
		}
		parts *= 2
	}
	return items, true
}
