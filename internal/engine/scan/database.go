package scan

import (
	"context"
	"io"
	"slices"
	"time"

	"golang.org/x/sys/unix"

	"timemachine/internal/base/sqlite"
	"timemachine/internal/engine/snapshot"
)

// side is an ignored side file of a database that is covered, or gone. Its stamp is "" unless it holds pages.
type side struct{ name, stamp string }

// noteSides finds what the manifest says of them. They are not cached, so a
// folder that has any is described afresh by each new Index.
func (f openFolder) noteSides(ctx context.Context) {
	var sides []side
	for i := range f.entries {
		e := &f.entries[i]
		if e.state != ignored || e.isDir || sqlite.Main(e.name) == e.name {
			continue
		}
		if main := f.find(sqlite.Main(e.name)); main == nil || !main.isDir && main.state.admitted() {
			sides = append(sides, side{e.name, f.stampOf(ctx, e.name)})
		}
	}
	if !slices.Equal(sides, f.sides) {
		f.sides = sides
		f.markStale()
	}
}

func (f openFolder) stampOf(ctx context.Context, name string) string {
	fd, err := openAt(f.fd, name, unix.O_NOFOLLOW)
	if err != nil {
		return ""
	}
	defer unix.Close(fd)
	var raw unix.Stat_t
	if statOpen(fd, &raw) != nil || !sqlite.HoldsPages(io.NewSectionReader(&fileReader{ctx: ctx, fd: fd}, 0, raw.Size)) {
		return ""
	}
	return snapshot.Stamp(raw.Size, time.Unix(raw.Mtim.Unix()))
}
