package pull

import (
	"context"
	"encoding/json"
	"fmt"

	"timemachine/internal/base/words"
	"timemachine/internal/engine/snapshot"
	"timemachine/internal/git/object"
	"timemachine/internal/session/timeline"
	"timemachine/internal/share/parcel"
)

// refusal is a fault in what was sent, as against one of this machine.
type refusal struct{ error }

func refuse(format string, a ...any) error { return &refusal{fmt.Errorf(format, a...)} }

// session is a parcel that has passed every check.
type session struct {
	parcel.Header
	steps []timeline.Step
	turns []timeline.Turn
}

// reader copies one parcel's snapshots. It reads each object once, however often it is named.
type reader struct {
	from      *object.DB
	to        *object.Batch
	files     map[object.ID]int64
	folders   map[object.ID]extent
	manifests map[object.ID]object.ID
	objects   int
	bytes     int64
}

// read checks the parcel at tip, which should hold the session id, and stores its snapshots. Its steps go by name here.
func read(ctx context.Context, from, to *object.DB, tip object.ID, id, name string) (*session, error) {
	r := &reader{from: from, to: to.NewBatch(), files: map[object.ID]int64{}, folders: map[object.ID]extent{}, manifests: map[object.ID]object.ID{}}
	defer r.to.Abort()
	data, err := r.object(tip, object.Commit, maxRecord, "its commit")
	if err != nil {
		return nil, err
	}
	commit, err := object.DecodeCommit(data)
	if err != nil {
		return nil, refuse("%w", err)
	}
	top, err := r.parts(commit.Tree, "its commit")
	if err != nil {
		return nil, err
	}
	s := &session{}
	if err := r.header(top[parcel.HeaderFile], id, &s.Header); err != nil {
		return nil, err
	}
	if s.steps, err = records[timeline.Step](r, top, parcel.StepsFile); err != nil {
		return nil, err
	}
	if s.turns, err = records[timeline.Turn](r, top, parcel.TurnsFile); err != nil {
		return nil, err
	}
	states, err := r.parts(top[parcel.States], parcel.States)
	if err != nil {
		return nil, err
	}
	needed, err := s.clean(name, func(id object.ID) bool { return !states[id.String()].IsZero() })
	if err != nil {
		return nil, err
	}
	for _, id := range needed {
		if err := r.state(ctx, id, states[id.String()]); err != nil {
			return nil, err
		}
	}
	return s, r.to.Commit()
}

func (r *reader) header(blob object.ID, id string, h *parcel.Header) error {
	data, err := r.object(blob, object.Blob, maxRecord, parcel.HeaderFile)
	if err != nil {
		return err
	}
	switch err := json.Unmarshal(data, h); {
	case h.Version > parcel.Version:
		return refuse("a newer release pushed it; update Time Machine")
	case err != nil || h.Version < 1:
		return refuse("%s is damaged", parcel.HeaderFile)
	case h.Session != id:
		return refuse("it holds another session, %.140q", h.Session)
	}
	h.Author = words.Shorten(h.Author, 200)
	return nil
}

// object reads an object of at most limit bytes, and checks it against its id.
func (r *reader) object(id object.ID, kind object.Kind, limit int64, what string) ([]byte, error) {
	size, err := r.from.Size(id)
	if err != nil {
		return nil, refuse("%.200q cannot be read: %w", what, err)
	}
	r.objects, r.bytes = r.objects+1, r.bytes+size
	switch {
	case size > limit:
		return nil, refuse("%.200q is over the limit of %s", what, words.Size(limit))
	case r.bytes > maxContent || r.objects > maxObjects:
		return nil, refuse("it is over the limit of %s or %d objects", words.Size(maxContent), maxObjects)
	}
	is, data, err := r.from.Read(id)
	if err != nil {
		return nil, refuse("%.200q cannot be read: %w", what, err)
	}
	if is != kind {
		return nil, refuse("%.200q is a %s, not a %s", what, is, kind)
	}
	return data, nil
}

// tree refuses unsafe names, as DecodeTree does.
func (r *reader) tree(id object.ID, what string) ([]byte, []object.Entry, error) {
	if id.IsZero() || id == object.EmptyTree {
		return nil, nil, nil
	}
	data, err := r.object(id, object.Tree, maxRecord, what)
	if err != nil {
		return nil, nil, err
	}
	entries, err := object.DecodeTree(data)
	if err != nil {
		return nil, nil, refuse("in %.200q: %w", what, err)
	}
	return data, entries, nil
}

func (r *reader) parts(id object.ID, what string) (map[string]object.ID, error) {
	_, entries, err := r.tree(id, what)
	parts := map[string]object.ID{}
	for _, e := range entries {
		parts[e.Name] = e.ID
	}
	return parts, err
}

// state rebuilds a snapshot, which must come out under the id that the steps know it by.
func (r *reader) state(ctx context.Context, id, folder object.ID) error {
	parts, err := r.parts(folder, parcel.States)
	if err != nil {
		return err
	}
	manifest, err := r.manifest(parts[parcel.Manifest])
	if err != nil {
		return err
	}
	files := parts[parcel.Files]
	if files.IsZero() {
		files = object.EmptyTree
	}
	if _, err := r.folder(ctx, files, ""); err != nil {
		return err
	}
	made, err := snapshot.Put(r.to, files, manifest)
	if err == nil && made != id {
		return refuse("snapshot %s does not match its files", id.Short())
	}
	return err
}
