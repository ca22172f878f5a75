package mask

import (
	"cmp"
	"strings"

	"timemachine/internal/base/linediff"
	"timemachine/internal/engine/snapshot"
	"timemachine/internal/git/object"
)

const maxCachedBytes = 8 << 20

// Version is a file as one snapshot has it. An absent or binary one has no lines.
type Version struct {
	Binary bool
	// BareLF says that some line does not end in CRLF.
	BareLF bool
	// Raw is compared, so that a changed secret shows as a change. Only Masked, which has as many lines, is shown.
	Raw    [][]byte
	Masked []string
}

// NewVersion masks a file whole, since the first line of a key may lie outside any hunk.
func (k *Known) NewVersion(file string, s Secrecy, data []byte) *Version {
	if linediff.IsBinary(data) {
		return &Version{Binary: true}
	}
	text := string(data)
	return &Version{BareLF: strings.Count(text, "\n") > strings.Count(text, "\r\n"), Raw: linediff.Lines(data), Masked: k.Learn(file, s, text)}
}

type versionKey struct {
	id      object.ID
	file    string
	secrecy Secrecy
}

// Reader reads and masks files. It keeps the latest, since what one step leaves is what the next one finds.
type Reader struct {
	Known
	// BytesRead counts what did not come from the cache.
	BytesRead int

	db          *object.DB
	cache       map[versionKey]*Version
	bytesCached int
}

// NewReader knows no secret yet.
func NewReader(db *object.DB) *Reader { return &Reader{db: db} }

// keys names both versions. A renamed file is as secret as either of its names says.
func keys(c snapshot.Change) [2]versionKey {
	from := cmp.Or(c.From, c.Path)
	s := max(SecrecyOf(c.Path), SecrecyOf(from))
	return [2]versionKey{{c.Old.ID, from, s}, {c.New.ID, c.Path, s}}
}

// Measure gives the size of the larger version, and how much Pair would read.
func (r *Reader) Measure(c snapshot.Change) (largest, unread int, err error) {
	for _, key := range keys(c) {
		if key.id.IsZero() {
			continue
		}
		size, err := r.db.Size(key.id)
		if err != nil {
			return 0, 0, err
		}
		if largest = max(largest, int(size)); r.cache[key] == nil {
			unread += int(size)
		}
	}
	return largest, unread, nil
}

// Pair reads both versions of a changed file.
func (r *Reader) Pair(c snapshot.Change) (p Pair, err error) {
	both := keys(c)
	if p.Old, err = r.read(both[0]); err == nil {
		p.New, err = r.read(both[1])
	}
	return p, err
}

func (r *Reader) read(key versionKey) (*Version, error) {
	if key.id.IsZero() {
		return &Version{}, nil
	}
	if v := r.cache[key]; v != nil {
		return v, nil
	}
	_, data, err := r.db.Read(key.id)
	if err != nil {
		return nil, err
	}
	v := r.NewVersion(key.file, key.secrecy, data)
	if r.cache == nil || r.bytesCached > maxCachedBytes {
		r.cache, r.bytesCached = map[versionKey]*Version{}, 0
	}
	r.cache[key], r.bytesCached, r.BytesRead = v, r.bytesCached+len(data), r.BytesRead+len(data)
	return v, nil
}
