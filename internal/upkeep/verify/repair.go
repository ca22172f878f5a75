package verify

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"timemachine/internal/engine/capture"
	"timemachine/internal/engine/store"
	"timemachine/internal/git/object"
	"timemachine/internal/session/timeline"
)

// Repairs counts what Repair did.
type Repairs struct {
	TornTails int `json:"torn_tails"`
	// Objects counts those stored again from the project's files.
	Objects int `json:"objects"`
	Refs    int `json:"refs"`
	// Packs counts the damaged packs that were mended or replaced.
	Packs int `json:"packs"`
	// SetAside is the folder of what was taken out of use while something is still lost.
	SetAside string `json:"set_aside,omitempty"`
}

// Repair drops caches and torn tails, recovers what damaged packs and the
// project's files still yield, and reports what remains. Afterwards the
// repository holds nothing damaged, and refs name only whole snapshots.
// It removes no step, and only reads the project.
func Repair(ctx context.Context, st *store.Store) (report *Report, done Repairs, err error) {
	upkeep, err := st.LockUpkeep(ctx)
	if err != nil {
		return nil, done, err
	}
	defer upkeep.Close()
	lock, err := capture.Lock(ctx, st)
	if err != nil {
		return nil, done, err
	}
	defer lock.Close()
	// A cache may vouch for an object that is lost. The files of a running proof are no cache.
	if err := capture.DropCaches(ctx, st, "proof."); err != nil {
		return nil, done, fmt.Errorf("drop the caches: %w", err)
	}
	if done.TornTails, err = dropTornTails(ctx, st); err != nil {
		return nil, done, err
	}
	if err := object.Init(st.DB.Dir()); err != nil {
		return nil, done, err
	}
	if err := st.DB.DropDamagedRefs(); err != nil {
		return nil, done, err
	}
	if report, err = mendObjects(ctx, st, &done); err != nil {
		return nil, done, err
	}
	if done.Refs, err = mendRefs(st, report); err == nil && done.Refs > 0 {
		report, err = check(st)
	}
	return report, done, err
}

// mendRefs returns how many lost refs it set again. It also drops those of
// snapshots that lack something, which stop git and a clean-up. What there is of
// such a snapshot is kept for as long as a step lists it.
func mendRefs(st *store.Store, report *Report) (int, error) {
	for ref, id := range report.unkept {
		if err := st.DB.SetRef(ref, id); err != nil {
			return 0, err
		}
	}
	return len(report.unkept), st.DB.PackRefs(func(name string, id object.ID) bool {
		found := report.objects.seen[id]
		return strings.HasPrefix(name, store.RefPrefix) && found != nil && object.IsLoss(found.err)
	})
}

func dropTornTails(ctx context.Context, st *store.Store) (total int, err error) {
	sessions, err := timeline.Sessions(st)
	if err != nil {
		return 0, err
	}
	for _, s := range sessions {
		wait, cancel := context.WithTimeout(ctx, st.Settings.Timeout)
		w, err := s.Lock(wait)
		cancel()
		if err == nil {
			var cut int
			cut, err = w.DropTornTails()
			total, err = total+cut, errors.Join(err, w.Close())
		}
		if err != nil {
			return total, fmt.Errorf("repair session %s: %w", s.ID, err)
		}
	}
	return total, nil
}
