package why

import (
	"slices"

	"timemachine/internal/session/history"
	"timemachine/internal/session/timeline"
)

// maxSessions is how many sessions a trail reaches, its own among them.
const maxSessions = 20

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
		lineage := history.Lineage(steps, last.N)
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
