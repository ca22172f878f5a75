package object

import (
	"cmp"
	"io"
	"os"
	"slices"
	"strings"

	"timemachine/internal/base/disk"
)

// DamagedPacks reads every pack in full. It names, without their endings, those
// that lack a whole index, fail their checksum or hold a damaged object.
func (db *DB) DamagedPacks() (damaged []string, err error) {
	names, err := db.list(packDir)
	if err != nil {
		return nil, err
	}
	for _, name := range names {
		if stem, ok := strings.CutSuffix(name, ".pack"); ok && strings.HasPrefix(stem, "pack-") {
			base := db.path(packDir + "/" + stem)
			if err := checkPack(base); IsLoss(err) {
				damaged = append(damaged, base)
			} else if err != nil {
				return nil, err
			}
		}
	}
	return damaged, nil
}

func checkPack(base string) error {
	if err := cmp.Or(CheckSum(base+".idx"), CheckSum(base+".pack")); err != nil {
		return err
	}
	p, err := newPack(base, newBaseCache())
	if err != nil {
		return err
	}
	defer p.release()
	if err := p.open(); err != nil {
		return err
	}
	for _, e := range p.index.entries() {
		if err := verifyCopy(packedCopy{p, e.offset}, e.id); err != nil {
			return err
		}
	}
	return nil
}

// CheckSum returns ErrCorrupt unless a pack or an index ends in the checksum of the rest.
func CheckSum(path string) error {
	f, err := disk.Open(path, os.O_RDONLY)
	if err != nil {
		return err
	}
	defer f.Close()
	size, err := f.Seek(0, io.SeekEnd)
	if err != nil {
		return err
	}
	if size >= idSize {
		var stated ID
		if _, err := f.ReadAt(stated[:], size-idSize); err != nil {
			return err
		}
		if actual, err := checksum(f, size-idSize); err != nil || actual == stated {
			return err
		}
	}
	return corrupt("%s fails its checksum", path)
}

// Shun makes this DB read and write as if those packs were gone. It replaces any earlier list.
func (db *DB) Shun(packs []string) {
	db.mu.Lock()
	defer db.mu.Unlock()
	db.shunned, db.listed = slices.Clone(packs), false
}

// trust ends the shunning of a pack that has just been written again, under the same name.
func (db *DB) trust(pack string) {
	db.mu.Lock()
	defer db.mu.Unlock()
	db.shunned = slices.DeleteFunc(db.shunned, func(p string) bool { return p == pack })
}

// Salvage stores each object that the database lacks and that a damaged
// pack, shunned or kept elsewhere, still yields. It returns their number. A delta
// whose base is damaged there is applied to the database's own copy of that base.
func (db *DB) Salvage(pack string) (int, error) {
	p, err := openDamaged(pack)
	if IsLoss(err) {
		return 0, nil // without an index, nothing in it has a name
	} else if err != nil {
		return 0, err
	}
	defer p.release()
	batch := db.NewBatch()
	defer batch.Abort()
	var saved []ID
	var unread []indexEntry
	names := map[int64]ID{}
	for _, e := range p.index.entries() {
		if names[e.offset] = e.id; db.Has(e.id) {
			continue
		}
		kind, data, err := readCopy(packedCopy{p, e.offset}, e.id)
		if IsLoss(err) {
			unread = append(unread, e)
			continue
		} else if err != nil {
			return 0, err
		}
		if _, err := batch.Put(kind, data); err != nil {
			return 0, err
		}
		saved = append(saved, e.id)
	}
	if err := batch.Commit(); err != nil {
		return 0, err
	}
	// These are written loose, so that each can at once be the base of the next.
	for _, e := range unread {
		kind, data, err := db.reapply(p, e, names)
		if IsLoss(err) {
			continue
		} else if err != nil {
			return 0, err
		}
		if err := db.putLoose(e.id, kind, data); err != nil {
			return 0, err
		}
		saved = append(saved, e.id)
	}
	return len(saved), nil
}

// openDamaged does not hold a pack to its trailer, which may be cut off.
func openDamaged(base string) (*pack, error) {
	p, err := newPack(base, newBaseCache())
	if err != nil {
		return nil, err
	}
	if p.file, err = disk.Open(base+".pack", os.O_RDONLY); err == nil {
		p.end, err = p.file.Seek(0, io.SeekEnd)
	}
	if err != nil {
		p.release()
		return nil, err
	}
	return p, nil
}

func (db *DB) reapply(p *pack, object indexEntry, names map[int64]ID) (Kind, []byte, error) {
	e, err := p.entryAt(object.offset)
	if err != nil || !e.isDelta() {
		return 0, nil, cmp.Or(err, ErrCorrupt)
	}
	delta, err := p.readEntry(e)
	if err != nil {
		return 0, nil, err
	}
	kind, base, err := db.Read(names[e.base])
	if err != nil {
		return 0, nil, err
	}
	data, err := applyDelta(base, delta)
	if err == nil && Hash(kind, data) != object.id {
		err = ErrCorrupt
	}
	return kind, data, err
}
