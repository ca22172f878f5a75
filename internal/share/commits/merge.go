package commits

import (
	"cmp"

	"timemachine/internal/base/linediff"
	"timemachine/internal/engine/snapshot"
	"timemachine/internal/git/object"
)

// merger merges versions of a file. Its first failure to read or store one is kept in err.
type merger struct {
	db  *object.DB
	err error
}

// merge makes in ours the change that leads from base to theirs. On a conflict it returns ours and false.
func (m *merger) merge(base, ours, theirs snapshot.File) (snapshot.File, bool) {
	return m.mergeBy(mergeLines, base, ours, theirs)
}

type textMerge func(base, ours, theirs []byte) ([]byte, bool)

func (m *merger) mergeBy(how textMerge, base, ours, theirs snapshot.File) (snapshot.File, bool) {
	if f, ok := choose(base, ours, theirs); ok {
		return f, true
	}
	for _, f := range []snapshot.File{base, ours, theirs} {
		if f.IsZero() || f.Mode == object.Symlink {
			return ours, false
		}
	}
	mode, _ := choose(base.Mode, ours.Mode, theirs.Mode) // of two modes, three cannot all differ
	if id, ok := choose(base.ID, ours.ID, theirs.ID); ok {
		return snapshot.File{Mode: mode, ID: id}, true
	}
	var texts [3][]byte
	for i, id := range []object.ID{base.ID, ours.ID, theirs.ID} {
		if texts[i] = m.read(id); linediff.IsBinary(texts[i]) {
			return ours, false
		}
	}
	merged, ok := how(texts[0], texts[1], texts[2])
	if !ok {
		return ours, false
	}
	id, err := put(m.db, merged)
	m.err = cmp.Or(m.err, err)
	return snapshot.File{Mode: mode, ID: id}, true
}

// holds reports whether f already has the change that leads from one version to another.
func (m *merger) holds(f, from, to snapshot.File) bool {
	merged, ok := m.merge(from, f, to)
	return ok && merged == f
}

// without returns f with a change taken back, if f has all of that change. The lines around it may have changed too.
func (m *merger) without(f, from, to snapshot.File) (snapshot.File, bool) {
	rest, ok := m.mergeBy(mergeApart, to, f, from)
	return rest, ok && rest != f
}

// has is holds, also where the lines around the change have changed.
func (m *merger) has(f, from, to snapshot.File) bool {
	if m.holds(f, from, to) {
		return true
	}
	_, ok := m.without(f, from, to)
	return ok
}

func (m *merger) read(id object.ID) []byte {
	_, data, err := m.db.Read(id)
	m.err = cmp.Or(m.err, err)
	return data
}

func choose[T comparable](base, ours, theirs T) (T, bool) {
	if ours == base {
		return theirs, true
	}
	return ours, theirs == base || theirs == ours
}

func put(db *object.DB, content []byte) (object.ID, error) {
	batch := db.NewBatch()
	defer batch.Abort()
	id, err := batch.Put(object.Blob, content)
	if err != nil {
		return id, err
	}
	return id, batch.Commit()
}
