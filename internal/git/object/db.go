package object

import (
	"errors"
	"io/fs"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
)

const packDir = "objects/pack"

// DB is the object database of one bare repository. It is safe for concurrent
// use, also beside other processes and `git repack`.
type DB struct {
	dir     string
	bases   *baseCache
	lenders []*DB
	memory  atomic.Pointer[sync.Map] // of memoryCopy by ID; nil unless KeepInMemory was called

	mu      sync.Mutex
	packs   []*pack
	shunned []string
	listed  bool  // packs reflects the disk as of the last Refresh
	listErr error // why packs may be incomplete
}

// Open returns the database in gitDir without touching the disk.
func Open(gitDir string) *DB { return &DB{dir: gitDir, bases: newBaseCache()} }

// Borrow has reads fall back on another database. Has and all writing still go by this one alone.
func (db *DB) Borrow(lender *DB) {
	db.mu.Lock()
	defer db.mu.Unlock()
	if lender.dir != db.dir && !slices.ContainsFunc(db.lenders, func(l *DB) bool { return l.dir == lender.dir }) {
		db.lenders = append(db.lenders, lender)
	}
}

func (db *DB) borrowed() []*DB {
	db.mu.Lock()
	defer db.mu.Unlock()
	return db.lenders
}

// Dir returns the repository's folder.
func (db *DB) Dir() string { return db.dir }

// PackDir returns the folder of the packs.
func (db *DB) PackDir() string { return db.path(packDir) }

// Summaries names the files in which stock git may have listed packs and objects. They must go before any of those does.
func (db *DB) Summaries() []string {
	return []string{db.path(packDir + "/multi-pack-index"), db.path("objects/info/commit-graph"), db.path("objects/info/packs")}
}

func (db *DB) path(name string) string { return db.dir + "/" + name }

// Close lets go of the packs. Streams that are open stay readable.
func (db *DB) Close() error {
	for _, lender := range db.borrowed() {
		lender.release()
	}
	db.release()
	return nil
}

func (db *DB) release() {
	db.mu.Lock()
	defer db.mu.Unlock()
	releaseAll(db.packs)
	db.packs, db.listed = nil, false
	db.bases.Clear()
}

// Refresh makes the next lookup notice packs that have come or gone.
func (db *DB) Refresh() {
	db.mu.Lock()
	defer db.mu.Unlock()
	db.listed = false
}

// Reopen readies the database for a user that must find what a new process would. Only its packs' indexes stay mapped.
func (db *DB) Reopen() {
	db.mu.Lock()
	defer db.mu.Unlock()
	db.listed = false
	db.bases.Clear()
}

// Has reports whether a copy of the object is present, without reading it.
func (db *DB) Has(id ID) bool {
	if _, ok := db.remembered(id); ok {
		return true
	}
	return db.Packed(id) || hasContent(db.LoosePath(id))
}

// Packed reports whether a pack lists the object.
func (db *DB) Packed(id ID) bool {
	packed, _ := db.packedCopies(id) // what cannot be opened is as good as absent
	defer releaseCopies(packed)
	return len(packed) > 0
}

// packedCopies returns the places where packs hold id, for the caller to
// release. An error means that there may be more.
func (db *DB) packedCopies(id ID) ([]packedCopy, error) {
	db.mu.Lock()
	defer db.mu.Unlock()
	db.ensureListed()
	var copies []packedCopy
	failure := db.listErr
	for _, p := range db.packs {
		offset, ok := p.index.find(id)
		if !ok {
			continue
		}
		if err := p.open(); err == nil {
			p.users.Add(1)
			copies = append(copies, packedCopy{p, offset})
		} else if !errors.Is(err, fs.ErrNotExist) {
			failure = err
		}
	}
	return copies, failure
}

// IDs lists every object that is present, one with several copies more than once.
func (db *DB) IDs() ([]ID, error) {
	ids, err := db.LooseIDs()
	db.mu.Lock()
	defer db.mu.Unlock()
	db.ensureListed()
	for _, p := range db.packs {
		for _, e := range p.index.entries() {
			ids = append(ids, e.id)
		}
	}
	return ids, errors.Join(err, db.listErr)
}

func (db *DB) ensureListed() {
	if !db.listed {
		db.listErr, db.listed = db.listPacks(), true
	}
}

func (db *DB) listPacks() error {
	names, failure := db.list(packDir)
	if failure != nil {
		releaseAll(db.packs)
		db.packs = nil
		return failure
	}
	slices.Sort(names)
	known := make(map[string]*pack, len(db.packs))
	for _, p := range db.packs {
		known[p.base] = p
	}
	db.packs = db.packs[:0]
	for _, name := range names {
		stem, isIndex := strings.CutSuffix(name, ".idx")
		if _, paired := slices.BinarySearch(names, stem+".pack"); !isIndex || !paired || !strings.HasPrefix(stem, "pack-") {
			continue
		}
		base := db.path(packDir + "/" + stem)
		if slices.Contains(db.shunned, base) {
			continue
		}
		if p := known[base]; p != nil && p.index.isCurrent(base+".idx") {
			delete(known, base)
			db.packs = append(db.packs, p)
		} else if p, err := newPack(base, db.bases); err == nil {
			db.packs = append(db.packs, p)
		} else if !errors.Is(err, fs.ErrNotExist) {
			failure = err
		}
	}
	for _, p := range known {
		p.release()
	}
	return failure
}
