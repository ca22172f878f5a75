package blame

import (
	"bytes"
	"errors"
	"sync"

	"timemachine/internal/engine/patch"
	"timemachine/internal/engine/snapshot"
	"timemachine/internal/git/object"
)

// address is a path in a snapshot.
type address struct {
	snapshot object.ID
	path     string
}

// version is what an address holds; blob is zero if that is no file.
type version struct {
	address
	blob object.ID
	data []byte
}

func readVersion(db *object.DB, a address) (*version, error) {
	file, err := snapshot.Peek(db, a.snapshot, a.path)
	v := &version{address: a, blob: file.ID}
	if err == nil && !file.IsZero() {
		_, v.data, err = db.Read(file.ID)
	}
	return v, err
}

// versions reads files in batches, since inflating them is most of a blame's work.
type versions struct {
	db *object.DB
	// spaceless has each version read without its white space.
	spaceless bool
	ahead     map[address]*version
}

// readAhead replaces the last batch. What fails is left for read to report.
func (vs *versions) readAhead(addresses []address) {
	batch := make([]*version, len(addresses))
	var readers sync.WaitGroup
	for i, a := range addresses {
		readers.Go(func() {
			if v, err := vs.load(a); err == nil {
				batch[i] = v
			}
		})
	}
	readers.Wait()
	vs.ahead = make(map[address]*version, len(batch))
	for i, v := range batch {
		vs.ahead[addresses[i]] = v
	}
}

func (vs *versions) read(a address) (*version, error) {
	if v := vs.ahead[a]; v != nil {
		return v, nil
	}
	return vs.load(a)
}

func (vs *versions) load(a address) (*version, error) {
	v, err := readVersion(vs.db, a)
	if vs.spaceless {
		v.data = withoutSpace(v.data)
	}
	return v, err
}

// withoutSpace keeps every line, and ends the last one too.
func withoutSpace(data []byte) []byte {
	out := make([]byte, 0, len(data)+1)
	for line := range bytes.Lines(data) {
		for word := range bytes.FieldsSeq(line) {
			out = append(out, word...)
		}
		out = append(out, '\n')
	}
	return out
}

// earlier returns what v was in another snapshot, under whichever name it had there.
func (vs *versions) earlier(v *version, id object.ID) (*version, error) {
	if id == v.snapshot {
		return v, nil
	}
	if vs.ahead[address{id, v.path}] == nil {
		if file, err := snapshot.Peek(vs.db, id, v.path); err == nil && file.ID == v.blob {
			return &version{address{id, v.path}, v.blob, v.data}, nil
		}
	}
	old, err := vs.read(address{id, v.path})
	if err != nil || !old.blob.IsZero() {
		return old, err
	}
	from, fromErr := snapshot.Load(vs.db, id)
	to, toErr := snapshot.Load(vs.db, v.snapshot)
	if err := errors.Join(fromErr, toErr); err != nil {
		return nil, err
	}
	changes, err := snapshot.Changes(from, to)
	if err != nil {
		return nil, err
	}
	if changes, err = patch.FindRenames(vs.db, changes); err != nil {
		return nil, err
	}
	for _, c := range changes {
		if c.Path == v.path && c.From != "" {
			return vs.read(address{id, c.From})
		}
	}
	return old, nil
}

// uncovered reports whether v may have existed without its snapshot holding it.
func (vs *versions) uncovered(v *version) (bool, error) {
	if !v.blob.IsZero() {
		return false, nil
	}
	snap, err := snapshot.Load(vs.db, v.snapshot)
	if err != nil {
		return false, err
	}
	reason, err := snap.Coverage().Gap(v.path, false)
	return reason != "" || v.snapshot.IsZero(), err
}
