package timeline

import (
	"encoding/json"

	"timemachine/internal/disk"
)

const amendmentsName = "amendments.jsonl"

// Amendment is how a background step's command ended. The step was written
// before that, and stays as it is; readers put the two together.
type Amendment struct {
	N    int   `json:"n"`
	Exit *int  `json:"exit,omitempty"`
	Test *Test `json:"test,omitempty"`
}

// Amend appends an amendment.
func (s *Session) Amend(a Amendment) error {
	line, err := json.Marshal(a)
	if err == nil {
		_, err = disk.AppendLine(s.path(amendmentsName), line)
	}
	return err
}

// parser returns parseStep with the amendments applied. They are read at the first background step.
func (s *Session) parser() func(line []byte) (Step, bool) {
	var amendments map[int]Amendment
	return func(line []byte) (Step, bool) {
		step, ok := parseStep(line)
		if !ok || step.Status != Background {
			return step, ok
		}
		if amendments == nil {
			amendments = s.amendments()
		}
		if a, amended := amendments[step.N]; amended {
			step.Exit, step.Test = a.Exit, a.Test
		}
		return step, true
	}
}

func (s *Session) amendments() map[int]Amendment {
	byStep := map[int]Amendment{}
	// Without them a step reads as still running, which claims nothing.
	_, _ = disk.ReadLines(s.path(amendmentsName), 0, func(line []byte) bool {
		var a Amendment
		if json.Unmarshal(line, &a) == nil {
			byStep[a.N] = a
		}
		return true
	})
	return byStep
}
