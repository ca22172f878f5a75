package blame

import (
	"testing"

	"timemachine/internal/engine/settings"
	"timemachine/internal/engine/snapshot"
	"timemachine/internal/engine/store"
	"timemachine/internal/git/object"
	"timemachine/internal/session/history"
	"timemachine/internal/session/timeline"
)

// session is a real store and timeline, written without a project on disk.
type session struct {
	testing.TB
	store  *store.Store
	writer *timeline.Writer
	now    *snapshot.Snapshot
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func newSession(t testing.TB) *session {
	dir := store.Resolve(t.TempDir())
	st := must(store.Create(settings.Settings{Home: dir + "/home", StoreDir: dir + "/store"}, store.Resolve(t.TempDir())))
	s := &session{TB: t, store: st, writer: must(timeline.At(st, "s").Lock(t.Context())), now: must(snapshot.Load(st.DB, object.ID{}))}
	t.Cleanup(func() { s.check(s.writer.Close()); s.check(st.DB.Close()) })
	return s
}

func (s *session) check(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

// record appends a step that writes files; "" deletes one.
func (s *session) record(step timeline.Step, files map[string]string) timeline.Step {
	batch, edits := s.store.DB.NewBatch(), map[string]snapshot.File{}
	for path, text := range files {
		if edits[path] = (snapshot.File{}); text != "" {
			edits[path] = snapshot.File{Mode: object.File, Perm: 0o644, ID: must(batch.Put(object.Blob, []byte(text)))}
		}
	}
	s.check(batch.Commit())
	before := s.now
	s.now = must(before.With(edits))
	if step.Snapshot = s.now.ID; step.Kind != timeline.Baseline {
		for _, c := range must(snapshot.Changes(before, s.now)) {
			step.Files = append(step.Files, timeline.NewFile(c.Path, c.Letter(), c.From))
		}
		step.Before, step.FilesTotal = before.ID, len(step.Files)
	}
	s.check(s.writer.Append(&step))
	return step
}

func (s *session) blame(path string, span Span) []Line {
	return must(Lines(must(history.Open(s.store, "s")), s.now, path, span, false))
}
