package object

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"sync"
)

const (
	// looseLimit is how many new objects get a file each before a pack is cheaper.
	looseLimit = 100
	// memoryLimit is the largest stream that is read into memory.
	memoryLimit = 1 << 20
)

var errFinished = errors.New("batch is already committed or aborted")

// Batch writes the objects of one snapshot: a few as loose files, many as one
// pack. They are certain to be readable only after Commit. It is safe for
// concurrent use.
type Batch struct {
	db       *DB
	anyLoose func() bool // as of its first call

	active sync.RWMutex // shared by writes; Commit and Abort wait for them

	mu      sync.Mutex
	seen    map[ID]struct{} // stored, or being stored by some goroutine
	loose   int
	packing bool
	pack    *packWriter
	err     error // once set, the batch cannot be committed
}

// NewBatch starts a batch, which must end in Commit or Abort. It implies
// Refresh, so that nothing is left out on the word of a deleted pack.
func (db *DB) NewBatch() *Batch {
	db.Refresh()
	return &Batch{db: db, anyLoose: sync.OnceValue(db.anyLoose), seen: map[ID]struct{}{}}
}

// Expect announces about how many new objects will come, so that a large
// batch can pack them from the first.
func (b *Batch) Expect(objects int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.packing = b.packing || objects > looseLimit
}

// Put stores an object unless a good copy exists. It does not keep data.
func (b *Batch) Put(k Kind, data []byte) (ID, error) {
	var id ID
	var pieces *bytes.Buffer
	if k == Tree && len(data) >= LargeTree && b.staysLoose() {
		// Such a tree is nearly always new, and hashing it takes as long as compressing it.
		var hashing sync.WaitGroup
		hashing.Go(func() { id = Hash(k, data) })
		pieces = newBuffer()
		defer buffers.Put(pieces)
		treePieces.deflate(pieces, header(k, int64(len(data))), data)
		hashing.Wait()
	} else {
		id = Hash(k, data)
	}
	b.active.RLock()
	defer b.active.RUnlock()
	if first, err := b.claim(id); err != nil || !first {
		return id, err
	}
	stored, damagedFile := b.lookUp(id)
	if stored {
		return id, nil
	}
	if objects := b.db.memory.Load(); objects != nil {
		objects.Store(id, memoryCopy{k, bytes.Clone(data)})
		return id, nil
	}
	pack, err := b.destination(damagedFile)
	if err != nil {
		return id, b.fail(err)
	}
	if pack != nil {
		return id, b.fail(putPacked(pack, id, k, data))
	}
	if pieces != nil {
		return id, b.fail(b.db.putPieces(id, pieces))
	}
	return id, b.fail(b.db.putLoose(id, k, data))
}

func putPacked(pack *packWriter, id ID, k Kind, data []byte) error {
	entry := newBuffer()
	defer buffers.Put(entry)
	entry.Write(appendEntryHeader(entry.AvailableBuffer(), k, int64(len(data))))
	if err := deflateBytes(entry, data); err != nil {
		return err
	}
	return pack.add(id, entry)
}

func (db *DB) putLoose(id ID, k Kind, data []byte) error {
	head := header(k, int64(len(data)))
	// A tree is mostly hashes, which do not shrink, and the next call reads it again.
	if size := len(head) + len(data) + storedOverhead; size <= diskBlock || k == Tree && len(data) < LargeTree {
		return db.writeFile(looseName(id), appendStored(make([]byte, 0, size+size>>13), append(head, data...)))
	}
	t, err := db.newTemp("object")
	if err != nil {
		return err
	}
	defer t.discard()
	if err := deflateBytes(t, head, data); err != nil {
		return err
	}
	return t.publish(looseName(id))
}

// PutStream stores the next size bytes of r as a blob, in constant memory. If
// they change meanwhile, the id is that of the bytes that were stored; if there
// are fewer, the error is ErrSizeChanged. A failure of r does not spoil the batch.
func (b *Batch) PutStream(r io.ReadSeeker, size int64) (ID, error) {
	if size <= memoryLimit || b.db.InMemory() {
		buf := newBuffer()
		defer buffers.Put(buf)
		buf.Grow(int(max(size, 0)))
		data := buf.AvailableBuffer()[:max(size, 0)]
		if _, err := io.ReadFull(r, data); errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
			return ID{}, ErrSizeChanged
		} else if err != nil {
			return ID{}, err
		}
		return b.Put(Blob, data)
	}
	id, err := HashStream(r, size)
	if err != nil {
		return ID{}, err
	}
	b.active.RLock()
	defer b.active.RUnlock()
	if seen, err := b.hasSeen(id); err != nil || seen {
		return id, err
	}
	stored, damagedFile := b.lookUp(id)
	if stored {
		return id, nil
	}
	if _, err := r.Seek(-size, io.SeekCurrent); err != nil {
		return ID{}, err
	}
	pack, err := b.destination(damagedFile)
	if err != nil {
		return ID{}, b.fail(err)
	}
	return b.putLarge(pack, r, size)
}

// putLarge compresses into a file of its own even for a pack, so that other
// writers need not wait and a source that fails leaves no half entry.
func (b *Batch) putLarge(pack *packWriter, r io.Reader, size int64) (ID, error) {
	t, err := b.db.newTemp("object")
	if err != nil {
		return ID{}, b.fail(err)
	}
	defer t.discard()
	prefix := header(Blob, size)
	if pack != nil {
		prefix = nil
		if _, err := t.Write(appendEntryHeader(nil, Blob, size)); err != nil {
			return ID{}, b.fail(err)
		}
	}
	id, err := deflateBlob(t, prefix, r, size)
	if failure, ok := errors.AsType[*fs.PathError](err); ok && failure.Path == t.Name() {
		return ID{}, b.fail(err)
	} else if err != nil {
		return ID{}, err
	}
	if first, err := b.claim(id); err != nil || !first {
		return id, err
	}
	// The file may have changed into something that is stored, and perhaps synced.
	if stored, _ := b.lookUp(id); stored {
		return id, nil
	}
	if pack == nil {
		return id, b.fail(t.publish(looseName(id)))
	}
	if _, err := t.Seek(0, io.SeekStart); err != nil {
		return id, b.fail(err)
	}
	return id, b.fail(pack.add(id, t))
}

// lookUp reports whether the database has a good copy of id, and whether it has
// a damaged loose one.
func (b *Batch) lookUp(id ID) (stored, damagedFile bool) {
	b.mu.Lock()
	large := len(b.seen) > looseLimit
	b.mu.Unlock()
	// In a new store, one listing answers for every object of a large batch.
	if !large || b.anyLoose() {
		if err := verifyCopy(looseCopy(b.db.LoosePath(id)), id); !errors.Is(err, fs.ErrNotExist) {
			return err == nil, err != nil
		}
	}
	packed, _ := b.db.packedCopies(id) // what cannot be opened is written again
	defer releaseCopies(packed)
	for _, c := range packed {
		// Packs were synced, so a large batch takes their word. A small one can
		// afford to check, and so mends what has rotted since.
		if large || verifyCopy(c, id) == nil {
			return true, false
		}
	}
	return false, false
}

func (b *Batch) hasSeen(id ID) (bool, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	_, seen := b.seen[id]
	return seen, b.err
}

// claim reports whether the caller is the first with id. The others return at
// once, which is why a failed write must fail the whole batch.
func (b *Batch) claim(id ID) (bool, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	_, seen := b.seen[id]
	b.seen[id] = struct{}{}
	return !seen, b.err
}

// destination returns the pack for a new object, or nil for a loose file. A
// damaged file is always overwritten: git would trip over it.
func (b *Batch) destination(damagedFile bool) (pack *packWriter, err error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if damagedFile || !b.packing && b.loose < looseLimit {
		b.loose++
		return nil, nil
	}
	if b.pack == nil {
		b.pack, err = b.db.newPackWriter()
	}
	return b.pack, err
}

// fail spoils the batch if err is not nil.
func (b *Batch) fail(err error) error {
	if err == nil {
		return nil
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.err == nil {
		b.err = fmt.Errorf("store an object: %w", err)
	}
	return b.err
}

// Commit makes every object readable. It fails if any write to the store did.
func (b *Batch) Commit() error {
	pack, err := b.end()
	if pack == nil {
		return err
	}
	defer pack.file.discard()
	if err != nil || len(pack.entries) == 0 {
		return err
	}
	defer b.db.Refresh()
	if err := pack.finish(); err != nil {
		return fmt.Errorf("store a pack: %w", err)
	}
	return nil
}

// Abort drops the unpublished pack. Loose objects stay, since another writer
// may already rely on them. After Commit it does nothing.
func (b *Batch) Abort() {
	if pack, _ := b.end(); pack != nil {
		pack.file.discard()
	}
}

func (b *Batch) end() (*packWriter, error) {
	b.active.Lock()
	defer b.active.Unlock()
	b.mu.Lock()
	defer b.mu.Unlock()
	pack, err := b.pack, b.err
	b.pack, b.err = nil, errFinished
	return pack, err
}

// staysLoose reports whether the next new object would get a file of its own.
func (b *Batch) staysLoose() bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return !b.packing && b.loose < looseLimit && !b.db.InMemory()
}
