package scan

import (
	"context"
	"errors"
	"io"

	"golang.org/x/sys/unix"

	"timemachine/internal/base/parallel"
	"timemachine/internal/git/object"
)

// attempts is how often a file that changes under the reader is tried.
const attempts = 3

// unreadFile is a file whose bytes the index cannot vouch for.
type unreadFile struct {
	folder        *folder
	entry         *entry
	path          string
	seen          stat // by the walk
	local, rehash bool
}

// readOutcome is the outcome of reading a file; all but state are zero for a skip.
type readOutcome struct {
	state   state
	stat    stat
	id      object.ID
	settled bool
}

func (s *scan) readFiles(ctx context.Context, batch *object.Batch) error {
	files := make([]*unreadFile, len(s.unread))
	changed, done := 0, 0
	for i := range s.unread {
		if files[i] = &s.unread[i]; files[i].seen != files[i].entry.stat {
			changed++
		}
	}
	batch.Expect(changed)
	return parallel.Each(ctx, files, func(ctx context.Context, file *unreadFile) error {
		r, err := s.readFile(ctx, batch, file)
		if err == nil && file.rehash && r.state == captured && s.db.Has(r.id) && s.db.Verify(r.id) != nil {
			r, err = s.storeAgain(ctx, file)
		}
		if err != nil {
			return err
		}
		s.remember(file, r)
		if s.Progress != nil {
			s.mu.Lock()
			defer s.mu.Unlock()
			done++
			s.Progress(done, len(files))
		}
		return nil
	})
}

// storeAgain stores a file in a batch of its own, since a large one trusts packs.
func (s *scan) storeAgain(ctx context.Context, file *unreadFile) (readOutcome, error) {
	batch := s.db.NewBatch()
	defer batch.Abort()
	r, err := s.readFile(ctx, batch, file)
	if err != nil {
		return r, err
	}
	return r, batch.Commit()
}

func (s *scan) remember(file *unreadFile, r readOutcome) {
	e := file.entry
	if r.state != e.state || r.id != e.id || r.stat.mode != e.stat.mode {
		file.folder.markStale()
	} else if r.stat != e.stat || r.settled != e.settled {
		s.learned.Store(true)
	}
	e.state, e.stat, e.id, e.settled = r.state, r.stat, r.id, r.settled
	if r.state == captured {
		s.captured.Add(1)
		s.read.Add(1)
	}
}

func (s *scan) readFile(ctx context.Context, batch *object.Batch, file *unreadFile) (r readOutcome, err error) {
	st := file.seen
	for range attempts {
		if st.kind() == unix.S_IFLNK {
			r, err = s.readLink(batch, file.path, st)
		} else {
			r, err = s.readRegular(ctx, batch, file)
		}
		if err != nil || r.state != changing && r.state != vanished {
			break
		}
		// An editor that saves by renaming may have put a new file there by now.
		var raw unix.Stat_t
		if err := statAt(s.rootFD, file.path, &raw); err != nil {
			return skipped(err)
		}
		st = statOf(&raw)
	}
	r.settled = r.settled && s.settled(r.stat, file.local)
	return r, err
}

func skipped(cause error) (readOutcome, error) {
	why, err := skipFor(cause)
	return readOutcome{state: why}, err
}

// readLink needs no second stat: a link's target changes only with its inode.
func (s *scan) readLink(batch *object.Batch, path string, st stat) (readOutcome, error) {
	var target [unix.PathMax]byte
	n, err := unix.Readlinkat(s.rootFD, path, target[:])
	if errors.Is(err, unix.EINVAL) || errors.Is(err, unix.EINTR) {
		return readOutcome{state: changing}, nil
	} else if err != nil {
		return skipped(err)
	}
	id, err := batch.Put(object.Blob, target[:n])
	return readOutcome{captured, st, id, true}, err
}

func (s *scan) readRegular(ctx context.Context, batch *object.Batch, file *unreadFile) (readOutcome, error) {
	fd, err := openAt(s.rootFD, file.path, unix.O_NOFOLLOW)
	if err != nil {
		return skipped(err)
	}
	defer unix.Close(fd)
	var raw unix.Stat_t
	if err := statOpen(fd, &raw); err != nil {
		return skipped(err)
	}
	before := statOf(&raw)
	if why := s.eligibility(before); why != captured {
		return readOutcome{state: why}, nil
	}
	from := &fileReader{ctx: ctx, fd: fd}
	if spare := s.Sparing && !file.rehash && before.size > 0; spare || s.needsRoom(before) {
		if id, err := object.HashStream(io.NewSectionReader(from, 0, before.size), before.size); err != nil || !s.db.Has(id) {
			if spare {
				return readOutcome{state: diskFull}, context.Cause(ctx)
			}
			return readOutcome{state: noRoom}, context.Cause(ctx)
		}
	}
	id, err := batch.PutStream(io.NewSectionReader(from, 0, before.size), before.size)
	switch {
	case from.err != nil:
		return skipped(from.err)
	case errors.Is(err, object.ErrSizeChanged):
		return readOutcome{state: changing}, nil
	case err != nil:
		return readOutcome{}, err
	}
	if err := statOpen(fd, &raw); err != nil {
		return skipped(err)
	}
	if statOf(&raw) == before {
		return readOutcome{captured, before, id, true}, nil
	}
	// If the same bytes are still there, the file has only grown, as a log does,
	// and they are a state that it really had.
	if again, err := object.HashStream(io.NewSectionReader(from, 0, before.size), before.size); err == nil && again == id {
		return readOutcome{captured, before, id, false}, nil
	}
	return readOutcome{state: changing}, nil
}

// fileReader is an open file that stops when its context ends, and that keeps its
// own failure apart from those of the store.
type fileReader struct {
	ctx context.Context
	fd  int
	err error
}

func (s *fileReader) ReadAt(p []byte, offset int64) (done int, err error) {
	for done < len(p) {
		if s.ctx.Err() != nil {
			return done, context.Cause(s.ctx)
		}
		switch n, err := unix.Pread(s.fd, p[done:], offset+int64(done)); {
		case errors.Is(err, unix.EINTR):
		case err != nil:
			s.err = err
			return done, err
		case n == 0:
			return done, io.EOF
		default:
			done += n
		}
	}
	return done, nil
}
