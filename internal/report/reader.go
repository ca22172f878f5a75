package report

import (
	"cmp"
	"strings"

	"timemachine/internal/linediff"
	"timemachine/internal/object"
	"timemachine/internal/snapshot"
)

const maxCachedBytes = 16 << 20

// version is a file as one snapshot has it.
type version struct {
	binary bool
	// bareLF says that some line does not end in CRLF.
	bareLF bool
	// raw is compared, so that a changed secret shows as a change. Only masked, which has as many lines, is shown.
	raw    [][]byte
	masked []string
}

func newVersion(data []byte, level secrecy, found *secrets) *version {
	if linediff.IsBinary(data) {
		return &version{binary: true}
	}
	text := string(data)
	return &version{bareLF: strings.Count(text, "\n") > strings.Count(text, "\r\n"), raw: linediff.Lines(data), masked: found.maskFile(text, level)}
}

// pair is a file before and after.
type pair struct{ old, new *version }

type versionKey struct {
	id      object.ID
	secrecy secrecy
}

// reader reads and masks files. It keeps the latest, since what one step leaves is what the next one finds.
type reader struct {
	db      *object.DB
	secrets *secrets

	cache                  map[versionKey]*version
	bytesCached, bytesRead int
}

// keys names both versions. A renamed file is as secret as either of its names says.
func keys(c snapshot.Change) [2]versionKey {
	s := max(secrecyOf(c.Path), secrecyOf(cmp.Or(c.From, c.Path)))
	return [2]versionKey{{c.Old.ID, s}, {c.New.ID, s}}
}

// measure gives the size of the larger version, and how much pair would read.
func (r *reader) measure(c snapshot.Change) (largest, unread int, err error) {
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

func (r *reader) pair(c snapshot.Change) (p pair, err error) {
	both := keys(c)
	if p.old, err = r.read(both[0]); err == nil {
		p.new, err = r.read(both[1])
	}
	return p, err
}

func (r *reader) read(key versionKey) (*version, error) {
	if key.id.IsZero() {
		return &version{}, nil
	}
	if v := r.cache[key]; v != nil {
		return v, nil
	}
	_, data, err := r.db.Read(key.id)
	if err != nil {
		return nil, err
	}
	v := newVersion(data, key.secrecy, r.secrets)
	if r.cache == nil || r.bytesCached > maxCachedBytes {
		r.cache, r.bytesCached = map[versionKey]*version{}, 0
	}
	r.cache[key], r.bytesCached, r.bytesRead = v, r.bytesCached+len(data), r.bytesRead+len(data)
	return v, nil
}

// shows reports whether text is in the file, and masking hides it nowhere.
func (p pair) shows(text string) (found bool) {
	for _, v := range []*version{p.old, p.new} {
		for i, masked := range v.masked {
			n := strings.Count(masked, text)
			if found = found || n > 0; masked != string(v.raw[i]) && n < strings.Count(string(v.raw[i]), text) {
				return false
			}
		}
	}
	return found
}
