package timeline

import (
	"bytes"
	"regexp"
	"slices"
	"strings"
	"time"

	"timemachine/internal/base/disk"
)

// Looked reports whether Snapshot is the disk at the step's time. A call that only
// reads repeats its session's last snapshot, which lacks what others have done since.
func (s *Step) Looked() bool {
	return !s.Snapshot.IsZero() && (s.SnapshotMS > 0 || s.Before != s.Snapshot)
}

// Finds reports whether the step only came upon its changes, which a person or another session made.
func (s *Step) Finds() bool { return s.Kind == External || s.Kind == Checkpoint || s.Kind == Baseline }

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

// plainRun matches text that JSON writes in only one way.
var plainRun = regexp.MustCompile(`[\w./-]+`)

// Touching is Backward for the steps that bear on a file or folder: those that list it, those
// whose lists are cut short, restores, and baselines, which hold what changed between sessions.
func Touching(sessions []*Session, path string, visit func(*Step) bool) error {
	name := slices.MaxFunc(append(plainRun.FindAllString(path, -1), ""), func(a, b string) int { return len(a) - len(b) })
	named := holdsAny(name, `"baseline"`, `"restore"`, `"ignored_total"`)
	return search(sessions, func(s *Session, visit func(*Step) bool) error {
		if !s.mayTouch(path) {
			baseline, err := s.Step(0)
			if baseline != nil {
				visit(baseline)
			}
			return err
		}
		return s.sifted(func(line []byte) bool { return named(line) || hasManyFiles(line) }, func(step *Step) bool {
			names, all := step.changedNames()
			bears := all || step.Kind == Baseline || slices.ContainsFunc(names, func(name string) bool {
				return path == "" || strings.HasPrefix(name+"/", path+"/")
			})
			return !bears || visit(step)
		})
	}, visit)
}

// Removing is Backward for the steps that may have deleted or renamed a file.
func Removing(sessions []*Session, visit func(*Step) bool) error {
	return search(sessions, func(s *Session, visit func(*Step) bool) error { return s.sifted(holdsAny(`"D"`, `"R"`), visit) }, visit)
}

// changedNames lists the paths that a step changed; all says that it may bear on any other too.
func (s *Step) changedNames() (names []string, all bool) {
	all = s.Restore != nil || s.FilesTotal > len(s.Files) || s.IgnoredTotal > len(s.Ignored)
	for _, f := range s.Files {
		if names = append(names, f.Name()); f.From != "" {
			names = append(names, f.OldName())
		}
	}
	for _, c := range s.Ignored {
		names, all = append(names, c.Name()), all || strings.HasSuffix(c.Name(), "/")
	}
	return names, all
}

func holdsAny(marks ...string) func(line []byte) bool {
	return func(line []byte) bool {
		return slices.ContainsFunc(marks, func(mark string) bool { return bytes.Contains(line, []byte(mark)) })
	}
}

// hasManyFiles holds for a count of three digits or more, as one above MaxListed is.
func hasManyFiles(line []byte) bool {
	_, count, _ := bytes.Cut(line, []byte(`"files_total":`))
	return bytes.IndexAny(count, ",}") >= len("100")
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
