package history

import "timemachine/internal/session/timeline"

// FollowWork chooses, in place of a guess, the session in which an agent last worked. The
// latest step of all may be only a restore or a checkpoint, in a session that ended long ago.
// Other steps count as work if also says so.
func (h *History) FollowWork(also func(*timeline.Step) bool) error {
	if !h.Guessed {
		return nil
	}
	sessions, err := timeline.Sessions(h.Store)
	if err != nil {
		return err
	}
	return timeline.Backward(sessions, func(step *timeline.Step) bool {
		// Where there are no turns, a command that a person ran is the work.
		worked := step.ByAgent() || step.Kind == timeline.Tool && step.Turn == 0 || also != nil && also(step)
		if worked {
			h.Session = timeline.At(h.Store, step.Session)
		}
		return !worked
	})
}
