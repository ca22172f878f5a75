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
	refs, _ := st.DB.Refs(store.RefPrefix) // damage must not stop a session from being forgotten
	snapshots := map[string][]object.ID{}
	for name, id := range refs {
		snapshots[sessionOf(name)] = append(snapshots[sessionOf(name)], id)
	}
	own := reachable{st: st, seen: map[object.ID]bool{}}
	for _, id := range snapshots[session] {
		if commit, err := st.DB.ReadCommit(id); err == nil {
			_ = own.tree(commit.Tree, "")
		}
	}
	// holds reports whether a tree has any of the session's files or folders below it. Each is read once.
	known := map[object.ID]bool{}
	var holds func(tree object.ID) bool
	holds = func(tree object.ID) bool {
		if _, ok := known[tree]; !ok {
			entries, _ := st.DB.ReadTree(tree)
			known[tree] = slices.ContainsFunc(entries, func(e object.Entry) bool { return own.seen[e.ID] || e.Mode == object.Dir && holds(e.ID) })
		}
		return known[tree]
	}
	return slices.DeleteFunc(others, func(other string) bool {
		return other == session || !slices.ContainsFunc(snapshots[other], func(id object.ID) bool {
			commit, err := st.DB.ReadCommit(id)
			return err == nil && holds(commit.Tree)
		})
	}), nil
}
