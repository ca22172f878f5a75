// Package chronos shows a project's timeline as checkpoints: those taken by
// hand, safety snapshots, and the files just before each call that changed them.
//
// A checkpoint's id is the name of its step, ID:N or ID:N^, so it means the
// same in every session and to every other verb.
package chronos

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"timemachine/internal/base/fail"
	"timemachine/internal/engine/store"
	"timemachine/internal/git/object"
	"timemachine/internal/session/history"
	"timemachine/internal/session/ledger"
	"timemachine/internal/session/timeline"
	"timemachine/internal/undo/restore"
)

// Names that stand in for an id.
const (
	Latest   = "latest"
	Worktree = "WORKTREE"
)

// The kinds of checkpoint.
const (
	Manual = "manual"
	Safety = "safety"
	Auto   = "auto"
)

// RollbackTool is the one tool that changes files.
const RollbackTool = "chronos_rollback"

// maxPaths bounds each list of paths in an answer.
const maxPaths = 200

// Checkpoint is one entry of the list.
type Checkpoint struct {
	ID          string    `json:"id"`
	Time        time.Time `json:"time"`
	Kind        string    `json:"kind"`
	Tool        string    `json:"tool"`
	Description string    `json:"description"`
}

// Listing is the newest checkpoints, newest first.
type Listing struct {
	Checkpoints []Checkpoint `json:"checkpoints"`
	// More says that there are older ones.
	More bool `json:"more"`
}

// checkpointOf reports whether the step is, or begins with, a checkpoint.
func checkpointOf(step *timeline.Step) (Checkpoint, bool) {
	c := Checkpoint{ID: step.Ref() + "^", Time: step.Time, Description: "before " + step.Target}
	switch {
	case step.Kind == timeline.Checkpoint:
		c.ID, c.Kind, c.Tool, c.Description = step.Ref(), Manual, "checkpoint", step.Target
		return c, !step.Snapshot.IsZero()
	case step.Kind == timeline.Restored:
		c.Kind, c.Tool = Safety, "restore"
	case step.Tool == timeline.HookTool && step.CallID == "":
		return c, false // it goes with the call before it
	case step.FilesTotal > 0 && (step.Kind == timeline.Tool || step.Kind == timeline.Rerun):
		c.Kind, c.Tool = Auto, step.Tool
		if step.Target == "" {
			c.Description = "before " + step.Tool
		}
	default:
		return c, false
	}
	return c, !step.Before.IsZero()
}

// List returns up to limit checkpoints, and never more than maxCheckpoints,
// which a limit of 0 also stands for.
func List(h *history.History, limit int) (*Listing, error) {
	if most := h.Store.Settings.MaxCheckpoints; limit == 0 || limit > most {
		limit = most
	}
	found, err := newest(h, limit+1, true)
	if err != nil {
		return nil, err
	}
	for i := range found {
		found[i].Time = found[i].Time.UTC().Truncate(time.Second)
	}
	return &Listing{Checkpoints: found[:min(len(found), limit)], More: len(found) > limit}, nil
}

// backward visits the steps whose checkpoints are listed, latest first. Those of every session are,
// unless another agent is at work in it, so that what was taken before /clear is still found.
func backward(h *history.History, visit func(*timeline.Step) bool) error {
	sessions, err := timeline.Sessions(h.Store)
	if err != nil {
		return err
	}
	return timeline.Backward(slices.DeleteFunc(sessions, func(session *timeline.Session) bool {
		if h.Guessed || session.ID == h.Session.ID {
			return false
		}
		// Hosts other than Claude Code need not report their turns.
		state, err := session.State()
		return err == nil && state.Live() && (state.Turn > 0 || state.Host != "")
	}), visit)
}

func newest(h *history.History, limit int, withSafety bool) ([]Checkpoint, error) {
	found := []Checkpoint{}
	err := backward(h, func(step *timeline.Step) bool {
		if c, ok := checkpointOf(step); ok && (withSafety || c.Kind != Safety) {
			found = append(found, c)
		}
		return len(found) < limit
	})
	return found, err
}

// find reads an id, latest, WORKTREE, or any other name of a step.
func find(h *history.History, id string) (history.Point, error) {
	switch id = strings.TrimSpace(id); {
	case strings.EqualFold(id, Worktree):
		return history.Point{Name: Worktree}, nil
	case strings.EqualFold(id, Latest):
		found, err := newest(h, 1, false)
		if err != nil {
			return history.Point{}, err
		}
		if len(found) == 0 {
			return history.Point{}, fail.New("there is no checkpoint yet").Hint("take one first")
		}
		id = found[0].ID
	}
	point, err := h.Find(id)
	if err != nil {
		return point, fail.New("no checkpoint %.80q: %.300s", id, err.Error()).Hint("use an id from the list of checkpoints, or %s", Latest)
	}
	if point.Step != nil {
		if point.Name = point.Step.Ref(); point.Before && point.Step.Kind != timeline.Baseline {
			point.Name += "^"
		}
	}
	return point, nil
}

// passedOver tells of the newest call after latest that wrote a file and yet is
// no checkpoint, since the user may have meant that one. It is "" for any other id.
func passedOver(h *history.History, id string, latest history.Point) (string, error) {
	if !strings.EqualFold(strings.TrimSpace(id), Latest) {
		return "", nil
	}
	var calls []*timeline.Step
	err := backward(h, func(step *timeline.Step) bool {
		newer := step.Time.After(latest.Step.Time)
		if newer && step.Kind != timeline.External {
			calls = append(calls, step)
		}
		return newer
	})
	uncovered := restore.Uncovered(h.Store, calls)
	for _, step := range calls {
		if lost := uncovered(step); len(lost) > 0 {
			return fmt.Sprintf("%q %s, so that call is no checkpoint and latest is an earlier one", lost[0].Path, lost[0].Reason), err
		}
		if step.SnapshotError != "" && h.Store.Settings.AutoSnapshot && step.Kind == timeline.Tool && step.Action != timeline.Read {
			return fmt.Sprintf("step %d has no snapshot, so that call is no checkpoint and latest is an earlier one", step.N), err
		}
	}
	return "", err
}

// Taken is a checkpoint just taken by hand.
type Taken struct {
	ID string `json:"checkpoint_id"`
	// Commit is shared by all the checkpoints of the same files.
	Commit       object.ID       `json:"commit"`
	FilesChanged int             `json:"files_changed"`
	NotCovered   []timeline.Skip `json:"not_covered,omitempty"`
}

// Take records a checkpoint in the session, whatever autoSnapshot says.
func Take(ctx context.Context, h *history.History, description string) (*Taken, error) {
	ctx, cancel := context.WithTimeout(ctx, h.Store.Settings.Timeout)
	defer cancel()
	step, err := ledger.Checkpoint(ctx, h.Store, h.Session, description)
	if err != nil {
		return nil, explainTimeout(h, err)
	}
	return &Taken{step.Ref(), step.Snapshot, step.FilesTotal, step.Skipped}, nil
}

func explainTimeout(h *history.History, err error) error {
	if !errors.Is(err, context.DeadlineExceeded) {
		return err
	}
	return fail.New("the snapshot took longer than timeoutSeconds (%v)", h.Store.Settings.Timeout).
		Hint("raise timeoutSeconds, or take a first snapshot with: %s", fail.TM("snap"))
}

// Caller finds the session whose hooks have announced the call with this id and
// not yet its end. It is nil if there is none. A server outlives /clear, so
// this, and not its environment, says whom a call is for.
func Caller(st *store.Store, callID string) (*timeline.Session, *timeline.Step) {
	if callID == "" {
		return nil, nil
	}
	sessions, _ := timeline.Begun(st) // then nobody has announced it
	for _, session := range sessions {
		state, err := session.State()
		if err != nil || state.Ended {
			continue
		}
		for _, call := range state.Open {
			if call.Step.CallID == callID && call.Step.Status == "" {
				return session, &call.Step
			}
		}
	}
	return nil, nil
}

// CallerOf is Caller for an agent that tells an MCP server no call's id. It finds the latest open call of the tool, taking one with
// these arguments first. One that a shell command has followed does not count: it may have been refused, and the command be the caller.
func CallerOf(st *store.Store, tool string, arguments []byte) (session *timeline.Session, call *timeline.Step) {
	_, canonical := timeline.DecodeInput(arguments)
	hash := timeline.Hash(canonical)
	sessions, _ := timeline.Begun(st) // then nobody has announced it
	for _, s := range sessions {
		state, err := s.State()
		if err != nil || !state.Live() || state.Host == "" {
			continue
		}
		for _, open := range slices.Backward(state.Open) {
			step := &open.Step
			if step.Status == "" && step.Action == timeline.Shell && tool == RollbackTool {
				break
			}
			if step.Status != "" || !strings.HasSuffix(step.Tool, tool) {
				continue
			}
			if same := step.InputHash == hash; call == nil || same && call.InputHash != hash || same == (call.InputHash == hash) && step.Time.After(call.Time) {
				session, call = s, step
			}
		}
	}
	return session, call
}
