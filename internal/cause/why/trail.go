package why

import (
	"maps"
	"slices"

	"timemachine/internal/base/shell"
	"timemachine/internal/git/object"
	"timemachine/internal/session/history"
	"timemachine/internal/session/timeline"
)

// maxSessions is how many sessions a trail reaches, its own among them.
const maxSessions = 20

// Lineage is the steps that lead to step n, without those from a git command that put changes away
// to one that brought the same files back. So an edit stays the cause, and not git stash pop.
func Lineage(steps []timeline.Step, n int) (kept []timeline.Step) {
	left := map[object.ID]int{} // where in kept git left a state
	for _, step := range history.Lineage(steps, n) {
		byGit := step.FilesTotal > 0 && !step.Before.IsZero() && slices.ContainsFunc(shell.Commands(Command(&step)), func(c shell.Command) bool {
			return len(c.Words) > 0 && c.Words[0] == "git"
		})
		if at, back := left[step.Snapshot]; byGit && back {
			maps.DeleteFunc(left, func(_ object.ID, i int) bool { return i >= at })
			kept, step.Before, step.Files, step.FilesTotal = kept[:at], step.Snapshot, nil, 0
		} else if byGit {
			left[step.Before] = len(kept)
		}
		kept = append(kept, step)
	}
	return kept
}

// Trail returns the steps that lead to a step, oldest first and with it last. Before
// a session's first step come those of the session that last worked before it began.
func Trail(h *history.History, last *timeline.Step) ([]timeline.Step, error) {
	sessions, err := timeline.Beside(h.Store, last.Session)
	if err != nil {
		return nil, err
	}
	var parts [][]timeline.Step
	for last != nil && len(parts) < maxSessions {
		steps, err := h.Steps(timeline.At(h.Store, last.Session))
		if err != nil {
			return nil, err
		}
		lineage := Lineage(steps, last.N)
		if len(lineage) == 0 {
			break
		}
		parts = append(parts, lineage)
		sessions = slices.DeleteFunc(sessions, func(s *timeline.Session) bool { return s.ID == last.Session })
		if last, err = timeline.StateAt(sessions, lineage[0].Time); err != nil {
			return nil, err
		}
	}
	slices.Reverse(parts)
	return slices.Concat(parts...), nil
}
