package gc

import (
	"context"
	"errors"
	"os"
	"slices"

	"timemachine/internal/base/disk"
	"timemachine/internal/base/fail"
	"timemachine/internal/engine/capture"
	"timemachine/internal/engine/store"
	"timemachine/internal/git/object"
	"timemachine/internal/session/notice"
	"timemachine/internal/session/timeline"
)

// purgeName exists from the start of a Forget until the content is gone, so
// that the next clean-up spares nothing for being cached or new.
const purgeName = "gc.purge"

// Forget deletes sessions, live or not, and all content that only they hold.
func Forget(ctx context.Context, st *store.Store, sessions []string) error {
	upkeep, err := st.LockUpkeep(ctx)
	if err != nil {
		return err
	}
	defer upkeep.Close()
	if disk.Locked(st.ProofLock()) {
		return fail.Refused("a proof is running on this history; nothing was forgotten").Hint("let it end, and try again")
	}
	removeLeftovers(st)
	err = locked(ctx, st, func() error {
		if disk.Exists(st.JournalFile()) {
			return fail.Refused("a restore is unfinished and needs this history; nothing was forgotten").Hint("first run: %s, or %s", fail.TM("restore", "--continue"), fail.TM("restore", "--undo"))
		}
		if err := errors.Join(os.WriteFile(st.Path(purgeName), nil, disk.FilePerm), st.DB.DropDamagedRefs()); err != nil {
			return err
		}
		for _, id := range sessions {
			if _, err := deleteSession(ctx, st, id, func(*timeline.State) bool { return true }); err != nil {
				return err
			}
		}
		if err := packRefs(st, sessions...); err != nil {
			return err
		}
		if err := forgetNotices(st); err != nil {
			return err
		}
		return disk.Remove(st.Path("trouble.jsonl"))
	})
	if err != nil {
		return err
	}
	if err := purgeForgotten(ctx, st); err != nil {
		return fail.New("the steps are forgotten, but their content is still on the disk: %w", err).Hint("once that is put right, run: %s", fail.TM("gc"))
	}
	store.Measure(st) // a store that was past its limit may be so no longer
	return nil
}

func purgeForgotten(ctx context.Context, st *store.Store) error {
	if err := errors.Join(dropCaches(ctx, st), pruneKept(ctx, st, true)); err != nil {
		return err
	}
	removeIf(st.DB.PackDir(), func(name string, _ bool) bool { return unfinishedPack(st, name) })
	// There is no telling whose content is in there.
	if err := os.RemoveAll(st.Path(store.DamagedName)); err != nil {
		return err
	}
	if err := compact(ctx, st, true); err != nil {
		return err
	}
	return disk.Remove(st.Path(purgeName))
}

// forgetNotices leaves the list whole while an agent is at work, which may have yet to hear of a restore.
func forgetNotices(st *store.Store) error {
	ids, err := SessionIDs(st)
	if err != nil || slices.ContainsFunc(ids, func(id string) bool {
		state, err := timeline.At(st, id).State()
		return err != nil || state.Live()
	}) {
		return err
	}
	return notice.Forget(st, ids)
}

func dropCaches(ctx context.Context, st *store.Store) error {
	return locked(ctx, st, func() error { return capture.DropCaches(ctx, st) })
}

// Sharers returns the other sessions that hold some of the same files as this one.
func Sharers(st *store.Store, session string) ([]string, error) {
	others, err := SessionIDs(st)
	if err != nil {
		return nil, err
	}
	own := files(st, session)
	var sharers []string
	for _, other := range others {
		if other == session {
			continue
		}
		for id := range files(st, other) {
			if own[id] {
				sharers = append(sharers, other)
				break
			}
		}
	}
	return sharers, nil
}

// files returns the versions of files in a session's snapshots, as far as they can be read.
func files(st *store.Store, session string) map[object.ID]bool {
	r := reachable{st: st, seen: map[object.ID]bool{}}
	refs, _ := st.DB.Refs(timeline.At(st, session).RefPrefix()) // damage must not stop a session from being forgotten
	for _, id := range refs {
		if commit, err := st.DB.ReadCommit(id); err == nil {
			_ = r.tree(commit.Tree, "")
		}
	}
	for _, o := range r.fresh {
		if o.path == "" { // equal roots say nothing if they are empty
			delete(r.seen, o.id)
		}
	}
	return r.seen
}
