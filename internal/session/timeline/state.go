package timeline

import (
	"bytes"
	"encoding/json"
	"fmt"
	"hash/fnv"
	"slices"
	"strings"
	"time"

	"timemachine/internal/base/disk"
	"timemachine/internal/git/gitrepo"
	"timemachine/internal/git/object"
)

// IdleLimit is how long a session that never ended still counts as live.
const IdleLimit = time.Hour

// State is what the next event needs to know, so that its cost does not grow
// with the timeline. All that matters in it can be rebuilt from the steps.
type State struct {
	// Size is how much of the steps file this state sums up.
	Size  int64 `json:"size"`
	Steps int   `json:"steps"`
	// Last is the highest step number, and the tip of Branch.
	Last     int       `json:"last"`
	Branch   string    `json:"branch"`
	Turn     int       `json:"turn"`
	Started  time.Time `json:"started"`
	LastStep time.Time `json:"last_step"`
	Active   time.Time `json:"active"`
	Ended    bool      `json:"ended,omitempty"`

	Baseline object.ID `json:"baseline,omitzero"`
	// Snapshot is the latest one; it is zero while SnapshotError says why the latest failed.
	Snapshot      object.ID `json:"snapshot,omitzero"`
	SnapshotError string    `json:"snapshot_error,omitempty"`
	Head          string    `json:"head,omitempty"`
	// Stashes are the entries of git's stash that were there when turn StashTurn first ran a command, and still are.
	Stashes   []string `json:"stashes,omitempty"`
	StashTurn int      `json:"stash_turn,omitempty"`
	// Stopped is what git had left unfinished when the session last looked, with HEAD at StoppedAt.
	StoppedAt string       `json:"stopped_at,omitempty"`
	Stopped   gitrepo.Move `json:"stopped,omitzero"`
	// Settled is the files with every change that some step owns. It lags
	// behind Snapshot while overlapping calls have changes yet to claim.
	Settled object.ID `json:"settled,omitzero"`
	// Looked is when the session last compared the disk with Settled.
	Looked time.Time `json:"looked,omitzero"`
	// TurnEnded is the last end of a turn whose snapshot was put off. TurnUnseen says that this is still due.
	TurnEnded  time.Time `json:"turn_ended,omitzero"`
	TurnUnseen bool      `json:"turn_unseen,omitempty"`
	// ReposTold is the time of the baseline, or of the last step with LostRepos. A later loss is on no step yet.
	ReposTold time.Time `json:"repos_told,omitzero"`
	// Snapshots counts the steps that stored a new state; Looks those that looked for one.
	Snapshots int     `json:"snapshots"`
	Looks     int     `json:"looks"`
	LookMS    float64 `json:"look_ms"`
	// Overrun says that a call went ahead while a snapshot was still being taken.
	Overrun bool `json:"overrun,omitempty"`
	// Unfollowed is the first folders that had too many ignored files for the latest call to follow.
	Unfollowed      []string `json:"unfollowed,omitempty"`
	UnfollowedTotal int      `json:"unfollowed_total,omitempty"`
	// Deleted is the first kept ignored files that calls deleted, for as long as they are gone.
	Deleted []string `json:"deleted,omitempty"`

	// Heard marks the last of the project's notices that the agent has heard; nil before its first event.
	Heard *time.Time `json:"heard,omitempty"`
	// Told is Heard as a state without marks has it: an offset into the list.
	Told *int64 `json:"told,omitempty"`

	// Host names the agent, if it is not Claude Code.
	Host string `json:"host,omitempty"`
	// Transcript is the host's own record of the session.
	Transcript string `json:"transcript,omitempty"`
	PromptID   string `json:"prompt_id,omitempty"`
	// Hooked is the time of the agent's last event. It is zero if some of its calls belong to other projects.
	Hooked time.Time `json:"hooked,omitzero"`
	// Prompt is a typed prompt that becomes a turn once the model answers it.
	Prompt *Turn  `json:"prompt,omitempty"`
	Open   []Call `json:"open,omitempty"`
	// Closed holds short hashes of the latest calls that became steps.
	Closed string `json:"closed,omitempty"`
	// Detached lists the subagents that carry on between turns.
	Detached []string `json:"detached,omitempty"`
	// Background lists the commands that carry on after their calls, each by the id of its task or else of its call.
	Background []string `json:"background,omitempty"`
	Worktrees  []string `json:"worktrees,omitempty"`
	// Hooks are the times at which the user's own hooks may have changed files, since the session last looked.
	Hooks []HookRun `json:"hooks,omitempty"`
	// Batches says that the agent reports the end of each batch of calls.
	Batches bool `json:"batches,omitempty"`
	// Awaited is the rerun that the host has been asked to make.
	Awaited *Awaited `json:"awaited,omitempty"`
	// Receipts are for the events that may be delivered again.
	Receipts []Receipt `json:"receipts,omitempty"`
}

// HookRun is the time after an agent's call or turn in which the user's hooks, such as a formatter, run.
type HookRun struct {
	Agent string `json:"agent,omitempty"`
	Turn  int    `json:"turn"`
	// After is the last step before the call. It is -1 for a whole turn.
	After int       `json:"after"`
	From  time.Time `json:"from"`
	Until time.Time `json:"until"`
	// Over says that Until has been seen, and Exact that the agent did nothing but wait for its hooks until then.
	Over  bool `json:"over,omitempty"`
	Exact bool `json:"exact,omitempty"`
	// Brief says that the run was short, and that its end is known exactly.
	Brief bool `json:"brief,omitempty"`
}

// Awaited tells a rerun from the other calls that mods make.
type Awaited struct {
	// Target is that of the call as the host will report it.
	Target string `json:"target"`
	// Step is how the call is to be recorded.
	Step Step `json:"step"`
}

// Call is a step that has begun and has no number yet.
type Call struct {
	// Step has a Status once the call's outcome is known.
	Step Step `json:"step"`
	// Writes says that the call can change files. If it can change only some, Files has those, resolved.
	Writes bool     `json:"writes,omitempty"`
	Files  []string `json:"files,omitempty"`
	// File is Files as a state without actions has it.
	File string `json:"file,omitempty"`
	// Expands says that the call changes files only until the model or a subagent gets to work.
	Expands bool `json:"expands,omitempty"`
	// Unseen says that the call began without a look at the project, since its input made one needless.
	Unseen bool `json:"unseen,omitempty"`
	// Diverted says that the call can change files in Step.Worktree, and is open in that timeline too.
	Diverted bool    `json:"diverted,omitempty"`
	Visits   []Visit `json:"visits,omitempty"`
	// PID is the process of a tm run, which closes its own call unless it is killed.
	PID int `json:"pid,omitempty"`
}

// Unbounded reports whether the call can change any file at all.
func (c Call) Unbounded() bool { return c.Writes && len(c.Files) == 0 }

// Live reports whether an agent may still be working in the session.
func (s *State) Live() bool { return !s.Ended && time.Since(s.Active) < IdleLimit }

const (
	markLen   = 12
	maxClosed = 256
)

// HasClosed reports whether a recent call with this id is already a step.
func (s *State) HasClosed(callID string) bool {
	return callID != "" && strings.Contains(s.Closed, mark(callID))
}

func mark(callID string) string {
	return fmt.Sprintf("%0*x ", markLen-1, checksum([]byte(callID))>>20)
}

// absorb brings the state up to date with one more step.
func (s *State) absorb(step *Step) {
	if s.Steps++; s.Started.IsZero() {
		s.Started = step.Time
	}
	s.LastStep = step.Time
	if step.Time.After(s.Active) {
		s.Active = step.Time
	}
	if step.Kind == Baseline {
		s.Baseline = step.Snapshot
	} else {
		s.Last, s.Branch, s.Turn = max(s.Last, step.N), step.Branch, max(s.Turn, step.Turn)
	}
	if step.Kind == Baseline || len(step.LostRepos) > 0 {
		s.ReposTold = step.Time
	}
	if step.SnapshotMS > 0 {
		s.Looks++
		s.LookMS += step.SnapshotMS
	}
	switch {
	case step.SnapshotError != "":
		s.Snapshot, s.SnapshotError = object.ID{}, step.SnapshotError
	case !step.Snapshot.IsZero() && (step.Snapshot != s.Snapshot || step.SnapshotMS > 0):
		if step.Snapshot != step.Before {
			s.Snapshots++
		}
		s.Snapshot, s.Settled, s.SnapshotError, s.Head = step.Snapshot, step.Snapshot, "", step.Head
	}
	if step.CallID == "" {
		return
	}
	s.Closed = s.Closed[max(0, len(s.Closed)-markLen*(maxClosed-1)):] + mark(step.CallID)
	for i, call := range s.Open {
		if call.Step.CallID == step.CallID {
			s.Open = append(s.Open[:i:i], s.Open[i+1:]...)
			break
		}
	}
}

// recoverState reads a saved state and replays the steps written after it. The
// file is overwritten in place, which is cheaper than a rename, so a checksum
// tells a whole one from a torn one.
func (s *Session) recoverState(saved []byte) (*State, error) {
	state := takeDecoded(saved)
	for i := range state.Open {
		call := &state.Open[i]
		if call.Step.derive(); call.File != "" {
			call.Files, call.File = []string{call.File}, ""
		}
	}
	size := s.Size()
	if size < state.Size {
		// A power loss took steps. Their numbers stay used.
		state = &State{Branch: MainBranch, Last: state.Last, Turn: state.Turn}
	}
	if size == state.Size {
		return state, nil
	}
	var err error
	state.Size, err = disk.ReadLines(s.path(stepsName), state.Size, func(line []byte) bool {
		if step, ok := parseStep(line); ok {
			state.absorb(&step)
		}
		return true
	})
	return state, err
}

func decodeState(saved []byte) *State {
	state := &State{Branch: MainBranch}
	line, _, _ := bytes.Cut(saved, []byte("\n"))
	if sum, body, _ := bytes.Cut(line, []byte(" ")); string(sum) == fmt.Sprintf("%016x", checksum(body)) {
		if json.Unmarshal(body, state) != nil || state.Size < 0 || !plausible(state.Last) {
			return &State{Branch: MainBranch}
		}
	}
	return state
}

func (s *State) encode() ([]byte, error) {
	body, err := json.Marshal(s)
	return slices.Concat(fmt.Appendf(nil, "%016x ", checksum(body)), body, []byte("\n")), err
}

func checksum(data []byte) uint64 {
	h := fnv.New64a()
	h.Write(data)
	return h.Sum64()
}
