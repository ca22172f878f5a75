package timeline

import (
	"errors"

	"timemachine/internal/base/disk"
)

const amendmentsName = "amendments.jsonl"

// Amendment is how a background step's command ended, or which steps have
// expired. A step was written before that, and stays as it is; readers put the two together.
type Amendment struct {
	N    int   `json:"n"`
	Exit *int  `json:"exit,omitempty"`
	Test *Test `json:"test,omitempty"`
	// Expired lists steps. An amendment that has it says nothing of step N.
	Expired []int `json:"expired,omitempty"`
}

// Amend appends an amendment.
func (s *Session) Amend(a Amendment) error { return disk.AppendRecord(s.path(amendmentsName), a) }

// Expire durably marks steps as expired. Their refs may go once it has returned.
func (s *Session) Expire(steps []int) error {
	if len(steps) == 0 {
		return nil
	}
	if err := s.Amend(Amendment{Expired: steps}); err != nil {
		return err
	}
	return errors.Join(disk.Sync(s.path(amendmentsName)), disk.Sync(s.Dir))
}

// parser returns parseStep with the amendments applied. They are read at the first step.
func (s *Session) parser() func(line []byte) (Step, bool) {
	var amendments map[int]Amendment
	var expired map[int]bool
	return func(line []byte) (Step, bool) {
		step, ok := parseStep(line)
		if !ok || s.shows != nil && !s.shows(step.N, step.Time) {
			return step, false
		}
		step.Session = s.ID // an adopted session may have been renamed
		if amendments == nil {
			amendments, expired = s.amendments()
		}
		if step.Expired = expired[step.N]; step.Expired {
			step.dropKept()
		}
		if a, amended := amendments[step.N]; amended && step.Status == Background {
			step.Exit, step.Test = a.Exit, a.Test
		}
		return step, true
	}
}

func (s *Session) amendments() (byStep map[int]Amendment, expired map[int]bool) {
	byStep, expired = map[int]Amendment{}, map[int]bool{}
	// Without them a step reads as still running, which claims nothing.
	_, _ = disk.ReadLines(s.path(amendmentsName), 0, disk.Records(func(a Amendment) bool {
		if len(a.Expired) == 0 {
			byStep[a.N] = a
		}
		for _, n := range a.Expired {
			expired[n] = true
		}
		return true
	}))
	return byStep, expired
}
