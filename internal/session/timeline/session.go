package timeline

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"timemachine/internal/base/disk"
	"timemachine/internal/base/fail"
	"timemachine/internal/engine/store"
	"timemachine/internal/git/object"
)

const (
	stepsName = "steps.jsonl"
	turnsName = "turns.jsonl"
	stateName = "state"
	maxIDLen  = 128
)

// Session is one session's timeline. Reading it takes no lock.
type Session struct {
	ID  string
	Dir string

	root   string                         // the project, if known
	shows  func(n int, at time.Time) bool // nil unless the session is borrowed
	pulled bool
	// Hurried says that an agent is waiting, so that Lock soon gives up on a holder that is stuck.
	Hurried bool
	// Resident says that this process will open the session again.
	Resident bool
}

// At names a session, which need not exist. Its id must pass CheckID.
func At(st *store.Store, id string) *Session {
	if loan, ok := st.Borrowed[id]; ok {
		return &Session{ID: id, Dir: loan.Dir, root: loan.Root, shows: loan.Shows, pulled: loan.Pulled}
	}
	if s := pulledAt(st, id); s != nil {
		return s
	}
	return &Session{ID: id, Dir: st.Path("sessions", id), root: st.Root}
}

// CheckID refuses an id that could not name a folder and a git ref.
func CheckID(id string) error {
	odd := strings.ContainsFunc(id, func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < 'A' || r > 'Z') && (r < '0' || r > '9') && !strings.ContainsRune("-_.", r)
	})
	if odd || id == "" || len(id) > maxIDLen || id[0] == '.' || id[0] == '-' || strings.Contains(id, "..") || strings.HasSuffix(id, ".lock") {
		return fail.Usage("%.140q cannot name a session", id).Hint("use up to %d letters, digits, dashes, underscores and single dots", maxIDLen)
	}
	return nil
}

// FitID returns a name for a session whose agent's own id, such as a path, need not be fit to name a folder.
func FitID(id string) string {
	if id != "" && CheckID(id) != nil {
		return Hash([]byte(id))[:32]
	}
	return id
}

func (s *Session) path(name string) string { return filepath.Join(s.Dir, name) }

// RefPrefix begins the name of each ref that keeps one of the session's snapshots.
func (s *Session) RefPrefix() string { return store.RefPrefix + s.ID + "/" }

// Ref names the ref that keeps one of them.
func (s *Session) Ref(snapshot object.ID) string { return s.RefPrefix() + snapshot.String() }

// Size is the length of the steps file, which grows with every step.
func (s *Session) Size() int64 {
	info, err := os.Stat(s.path(stepsName))
	if err != nil {
		return 0
	}
	return info.Size()
}

// State returns the session's summary. A session that was pulled, or whose project was removed, has ended, though no event said so.
func (s *Session) State() (*State, error) {
	saved, err := disk.ReadSmall(s.path(stateName))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	state, err := s.recoverState(saved)
	if err == nil && !state.Ended && (s.pulled || s.root != "" && !disk.Exists(s.root)) {
		state.Ended, state.Open = true, nil
	}
	return state, err
}

// TurnUnseen is that field of the state. Every snapshot asks, and as a rule nothing needs decoding.
// A state that cannot be read is for the next writer to report.
func (s *Session) TurnUnseen() bool {
	if saved, _ := disk.ReadSmall(s.path(stateName)); !bytes.Contains(saved, []byte(`"turn_unseen"`)) {
		return false
	}
	state, err := s.State()
	return err == nil && state.TurnUnseen
}

// Steps returns every step, by number.
func (s *Session) Steps() ([]Step, error) {
	var steps []Step
	parse := s.parser()
	_, err := disk.ReadLines(s.path(stepsName), 0, func(line []byte) bool {
		if step, ok := parse(line); ok {
			steps = append(steps, step)
		}
		return true
	})
	return baselineFirst(steps), err
}

// Tail returns, by number, the last n steps for which keep holds; nil keeps all.
// It reads no further back than it must.
func (s *Session) Tail(n int, keep func(*Step) bool) ([]Step, error) {
	var steps []Step
	var baseline *Step
	err := s.Backward(func(step *Step) bool {
		if step.Kind == Baseline {
			baseline = step
		} else if keep == nil || keep(step) {
			inherit(step, baseline)
			steps = append(steps, *step)
		}
		return len(steps) < n
	})
	if baseline != nil && len(steps) < n && (keep == nil || keep(baseline)) {
		steps = append(steps, *baseline)
	}
	slices.Reverse(steps)
	return steps, err
}

// Backward visits the steps as they were written, latest first, until visit returns false.
func (s *Session) Backward(visit func(*Step) bool) error {
	parse := s.parser()
	return disk.ReadLinesBackward(s.path(stepsName), func(line []byte) bool {
		step, ok := parse(line)
		return !ok || visit(&step)
	})
}

// baselineFirst puts step 0 in its place. It is taken before the first call
// that can change files, so calls that only read may be written ahead of it.
func baselineFirst(steps []Step) []Step {
	i := slices.IndexFunc(steps, func(s Step) bool { return s.Kind == Baseline })
	if i <= 0 {
		return steps
	}
	baseline := steps[i]
	for ; i > 0; i-- {
		steps[i] = steps[i-1]
		inherit(&steps[i], &baseline)
	}
	steps[0] = baseline
	return steps
}

// inherit gives the baseline's files to a step that only read them before it was taken.
func inherit(step, baseline *Step) {
	if baseline != nil && !baseline.Torn && step.Snapshot.IsZero() && step.SnapshotError == "" {
		step.Before, step.Snapshot, step.Head = baseline.Snapshot, baseline.Snapshot, baseline.Head
	}
}

// parseStep drops a line that a kill or a power loss tore.
func parseStep(line []byte) (Step, bool) {
	var step Step
	err := json.Unmarshal(line, &step)
	step.derive()
	return step, err == nil && step.Kind != "" && plausible(step.N)
}
