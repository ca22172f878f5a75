package timeline

import (
	"bytes"
	"slices"
	"time"

	"timemachine/internal/base/disk"
	"timemachine/internal/engine/store"
)

// Looked reports whether Snapshot is the disk at the step's time. A call that only
// reads repeats its session's last snapshot, which lacks what others have done since.
func (s *Step) Looked() bool {
	return !s.Snapshot.IsZero() && (s.SnapshotMS > 0 || s.Before != s.Snapshot)
}

// Finds reports whether the step only came upon its changes, which a person or another session made.
func (s *Step) Finds() bool { return s.Kind == External || s.Kind == Checkpoint || s.Kind == Baseline }

// Latest returns the first of Sessions, without opening those that ended before it; nil if none has done anything.
func Latest(st *store.Store) (latest *Session) {
	sessions, _ := Begun(st) // Sessions reports
	of := map[*Step]*Session{}
	_ = search(sessions, func(s *Session, visit func(*Step) bool) error {
		_ = s.Backward(func(step *Step) bool { of[step] = s; return step.Kind == External || visit(step) }) // its next reader reports
		return nil
	}, func(step *Step) bool { latest = of[step]; return false })
	return latest
}

// StateAt returns the last step of any session that looked at the files at or before t, or nil.
func StateAt(sessions []*Session, t time.Time) (found *Step, err error) {
	early := func(line []byte) bool { return !skimTime(line).After(t) }
	err = search(sessions, func(s *Session, visit func(*Step) bool) error {
		begun := true
		if _, err := disk.ReadLines(s.path(stepsName), 0, func(line []byte) bool { begun = early(line); return false }); err != nil || !begun {
			return err
		}
		return s.sifted(early, visit)
	}, func(step *Step) bool {
		if step.Looked() {
			found = step
		}
		return found == nil
	})
	return found, err
}

// skimTime is zero for a line that has no time.
func skimTime(line []byte) time.Time {
	_, rest, _ := bytes.Cut(line, []byte(`"time":`))
	text, _, _ := bytes.Cut(bytes.TrimLeft(rest, ` "`), []byte(`"`))
	t, _ := time.Parse(time.RFC3339, string(text))
	return t
}

// Touching is Backward for the steps that bear on a file or folder: those that list it, those
// whose lists are cut short, restores, and baselines, which hold what changed between sessions.
func Touching(sessions []*Session, path string, visit func(*Step) bool) error {
	return search(sessions, func(s *Session, visit func(*Step) bool) error { return s.touching(path, visit) }, visit)
}

// Removing is Backward for the steps that may have deleted or renamed a file.
func Removing(sessions []*Session, visit func(*Step) bool) error {
	return search(sessions, func(s *Session, visit func(*Step) bool) error { return s.sifted(holdsAny(`"D"`, `"R"`), visit) }, visit)
}

func holdsAny(marks ...string) func(line []byte) bool {
	return func(line []byte) bool {
		return slices.ContainsFunc(marks, func(mark string) bool { return bytes.Contains(line, []byte(mark)) })
	}
}

// sifted is Session.Backward for the lines that pass the sieve. It parses no other.
func (s *Session) sifted(sieve func(line []byte) bool, visit func(*Step) bool) error {
	parse := s.parser()
	return disk.ReadLinesBackward(s.path(stepsName), func(line []byte) bool {
		if !sieve(line) {
			return true
		}
		step, ok := parse(line)
		return !ok || visit(&step)
	})
}

// search merges what read yields of each session. It opens none that was last written before the step at which visit stops.
func search(sessions []*Session, read func(*Session, func(*Step) bool) error, visit func(*Step) bool) error {
	queue := make([]*cursor, len(sessions))
	for i, s := range sessions {
		queue[i] = &cursor{session: s, time: s.written(stepsName)}
	}
	slices.SortStableFunc(queue, latestFirst)
	return merge(queue, read, visit)
}
