package pull

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"timemachine/internal/base/disk"
	"timemachine/internal/engine/store"
	"timemachine/internal/git/object"
	"timemachine/internal/session/origin"
	"timemachine/internal/session/timeline"
	"timemachine/internal/share/parcel"
	"timemachine/internal/share/remote"
)

const receiptName = "pulled.json"

// receipt says, in a pulled session's folder, what the folder was made from.
type receipt struct {
	Result
	Ref     string    `json:"ref"`
	Tip     object.ID `json:"tip"`
	Objects int       `json:"objects"`
	// Timeline is the length of the steps file.
	Timeline int64 `json:"timeline"`
}

// readReceipt is zero for a folder that is missing or damaged, which any pull may then replace.
func readReceipt(dir string) (r receipt) {
	if data, err := os.ReadFile(filepath.Join(dir, receiptName)); err != nil || json.Unmarshal(data, &r) != nil {
		return receipt{}
	}
	return r
}

// place names a ref's session here. The key tells it from another person's of the same id.
func place(st *store.Store, ref string) (string, error) {
	id, key, _ := parcel.ParseRef(ref)
	names := []string{timeline.PulledName(id), timeline.PulledName(id) + "." + key}
	if timeline.CheckID(id) != nil || timeline.CheckID(names[1]) != nil {
		return "", refuse("its id cannot name a session")
	}
	holder := func(name string) string { return readReceipt(st.Path(store.PulledName, name)).Ref }
	names = slices.DeleteFunc(names, func(name string) bool { return disk.Exists(st.Path("sessions", name)) })
	for _, wanted := range []string{ref, ""} {
		if i := slices.IndexFunc(names, func(name string) bool { return holder(name) == wanted }); i >= 0 {
			return names[i], nil
		}
	}
	return "", refuse("another session has its name; forget that one first")
}

// pullOne builds the session's folder afresh, so that what its author has taken out since goes here too.
func pullOne(ctx context.Context, st *store.Store, r *remote.Remote, ref string, tip object.ID) (Result, error) {
	id, _, _ := parcel.ParseRef(ref)
	unread := Result{Original: id}
	name, err := place(st, ref)
	if err != nil {
		return unread, err
	}
	dir := st.Path(store.PulledName, name)
	had := readReceipt(dir)
	if had.Tip == tip && had.whole(dir) {
		had.Status = Unchanged
		return had.Result, nil
	}
	if tip, err = fetch(ctx, r, ref); err != nil {
		return unread, err
	}
	scratch, err := st.NewScratch()
	if err != nil {
		return unread, err
	}
	defer func() { _ = scratch.Remove() }() // else the next clean-up does
	stage := filepath.Join(scratch.Dir, "new")
	got, err := unpack(ctx, r.DB, tip, id, &timeline.Session{ID: name, Dir: stage})
	if err != nil {
		return unread, err
	}
	if got.Ref, got.Status = ref, New; had.Ref != "" {
		got.Status = Updated
	}
	if got.Steps < had.Steps {
		had.Status = Older
		return had.Result, nil
	}
	data, err := json.Marshal(got)
	if err == nil {
		err = disk.PublishDurably(filepath.Join(stage, receiptName), data)
	}
	if err == nil {
		err = replace(ctx, st, stage, dir, filepath.Join(scratch.Dir, "old"))
	}
	return got.Result, err
}

// unpack fills a new folder with the session at tip.
func unpack(ctx context.Context, from *object.DB, tip object.ID, id string, to *timeline.Session) (receipt, error) {
	db := timeline.PulledObjects(to.Dir)
	defer db.Close()
	if err := object.Init(db.Dir()); err != nil {
		return receipt{}, err
	}
	s, err := read(ctx, from, db, tip, id, to.ID)
	if err != nil {
		return receipt{}, err
	}
	ids, err := db.IDs()
	if err = errors.Join(err, db.Sync(), to.WriteWhole(s.steps, s.turns)); err != nil {
		return receipt{}, err
	}
	r := receipt{Tip: tip, Objects: len(ids), Timeline: to.Size(), Result: Result{
		Session: to.ID, Original: id, Author: s.Author, Excluded: s.Excluded, Steps: len(s.steps), Turns: len(s.turns),
	}}
	for _, turn := range s.turns {
		if turn.Prompt.Text != "" {
			r.Prompts++
		}
	}
	return r, nil
}

// whole reports whether the folder still has all that was put there.
func (r receipt) whole(dir string) bool {
	db := timeline.PulledObjects(dir)
	defer db.Close()
	ids, err := db.IDs()
	return err == nil && len(ids) == r.Objects && (&timeline.Session{Dir: dir}).Size() == r.Timeline &&
		!slices.ContainsFunc(ids, func(id object.ID) bool { return db.Verify(id) != nil })
}

// replace gives stage the name dir. A kill between the two renames costs only another pull.
func replace(ctx context.Context, st *store.Store, stage, dir, trash string) error {
	lock, err := st.LockUpkeep(ctx)
	if err != nil {
		return err
	}
	defer lock.Close()
	if err := errors.Join(os.MkdirAll(filepath.Dir(dir), disk.FolderPerm), origin.CopyForks(dir, stage)); err != nil {
		return err
	}
	if err := os.Rename(dir, trash); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return errors.Join(os.Rename(stage, dir), disk.Sync(filepath.Dir(dir)))
}
