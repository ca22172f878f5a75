package gc

import (
	"cmp"
	"context"
	"path/filepath"
	"slices"

	"timemachine/internal/base/disk"
	"timemachine/internal/base/fail"
	"timemachine/internal/base/words"
	"timemachine/internal/engine/capture"
	"timemachine/internal/engine/store"
	"timemachine/internal/engine/watch"
	"timemachine/internal/git/object"
)

// pruner deletes what is not needed where the disk has no room for a second copy
// of the rest. It gives back more than it takes, so it may use the reserve.
type pruner struct {
	*reachable
	purge bool
	paths map[object.ID]string
}

// prune begins with what takes no room to delete. It then replaces the packs one by one, the cheapest first.
func prune(ctx context.Context, r *reachable, purge bool) error {
	p := pruner{r, purge, map[object.ID]string{}}
	if err := p.settled(ctx, func() error { return sweep(r.st, r.seen, nil) }); err != nil {
		return err
	}
	packs, sizes := listPacks(r.st), map[string]int64{}
	for _, pack := range packs {
		if sieve, err := p.sift(pack); err == nil {
			sizes[pack] = sieve.Size
		}
	}
	slices.SortStableFunc(packs, func(a, b string) int { return cmp.Compare(sizes[a], sizes[b]) })
	var failure error
	for _, pack := range packs {
		failure = cmp.Or(failure, p.replace(ctx, pack))
	}
	return failure
}

// settled runs do under the lock, knowing all that is needed. A snapshot is not
// deleted in one go here, so nobody may remember one that is about to be.
func (p pruner) settled(ctx context.Context, do func() error) error {
	return locked(ctx, p.st, func() error {
		defer p.st.DB.Close() // a deleted pack takes its room for as long as it is open
		_, err := watch.Stop(ctx, p.st)
		if err == nil && p.purge {
			err = capture.DropCaches(ctx, p.st)
		}
		if err != nil {
			return err
		}
		earlier := p.fresh
		late, err := p.extend(p.purge)
		if err != nil {
			return err
		}
		for _, o := range slices.Concat(earlier, late) {
			p.paths[o.id] = o.path
		}
		return do()
	})
}

func (p pruner) sift(pack string) (*object.Sieve, error) {
	sieve, err := object.Sift(pack, func(id object.ID) bool { return p.seen[id] })
	if object.IsLoss(err) {
		return nil, damaged(filepath.Base(pack))
	}
	return sieve, err
}

func (p pruner) replace(ctx context.Context, pack string) error {
	var sieve *object.Sieve
	err := p.settled(ctx, func() (err error) {
		if sieve, err = p.sift(pack); err != nil || sieve.Unwanted == 0 {
			return err
		}
		return makeRoom(p.st, sieve)
	})
	if err != nil || sieve.Unwanted == 0 {
		return err
	}
	written := map[object.ID]bool{}
	copyWanted := func() error {
		var objects []keptObject
		for _, id := range sieve.Wanted {
			if !written[id] {
				written[id], objects = true, append(objects, keptObject{id, p.paths[id]})
			}
		}
		_, err := writePack(ctx, p.st, objects)
		return err
	}
	if err := copyWanted(); err != nil {
		return err
	}
	return p.settled(ctx, func() (err error) {
		if sieve, err = p.sift(pack); err == nil {
			err = copyWanted()
		}
		if err != nil {
			return err
		}
		return sweep(p.st, p.seen, []string{pack})
	})
}

func makeRoom(st *store.Store, sieve *object.Sieve) error {
	switch free := disk.Free(st.Dir); {
	case len(sieve.Wanted) == 0 || sieve.Size <= free:
		return nil
	case sieve.Size <= free+sieve.Spare:
		if err := sieve.Hollow(); err != nil {
			return fail.New("the store's disk is too full to rewrite a pack: %w", err).Hint("free another %s", words.Size(sieve.Size-free))
		}
		return nil
	default:
		return fail.New("the store's disk is too full to rewrite a pack that is mostly still needed").
			Hint("free another %s, or forget more sessions", words.Size(sieve.Size-free-sieve.Spare))
	}
}
