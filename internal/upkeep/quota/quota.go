// Package quota holds a store to maxStoreSize, and says what takes the room.
package quota

import (
	"cmp"
	"context"

	"timemachine/internal/engine/store"
)

// headroom is the share of the limit that expiry frees beyond it, so that the next step does not need another.
const headroom = 10

// Enforce brings a store under its limit as far as it may: by compact, then by
// expiring the oldest snapshots that nothing protects. It returns how many steps
// expired. A store that is still too large stays tight. The caller holds no store lock.
func Enforce(ctx context.Context, st *store.Store, compact func(context.Context, *store.Store) (int64, error)) (expired int, err error) {
	limit := st.Settings.MaxStoreSize
	if store.Measure(st) <= limit {
		return 0, nil
	}
	defer func() {
		if store.Measure(st) > limit {
			err = cmp.Or(err, rememberHeaviest(ctx, st))
		}
	}()
	// Deltas may be enough, and then no history need go.
	if _, err := compact(ctx, st); err != nil || store.Size(st) <= limit {
		return 0, err
	}
	// A setting that could not be read may be a higher limit.
	if st.Settings.RetentionDays == 0 || len(st.Settings.Problems) > 0 {
		return 0, nil
	}
	l, err := list(st)
	if err != nil {
		return 0, err
	}
	doomed, err := l.fewestToExpire(ctx, limit-limit/headroom)
	if err != nil || len(doomed) == 0 {
		return 0, err
	}
	if expired, err = l.expire(ctx, doomed); err == nil {
		_, err = compact(ctx, st)
	}
	return expired, err
}
