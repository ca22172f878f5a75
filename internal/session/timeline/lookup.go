package timeline

import (
	"bytes"
	"fmt"

	"timemachine/internal/base/disk"
)

// Step returns step n as Steps gives it, or nil. It parses no other step but the baseline.
func (s *Session) Step(n int) (*Step, error) {
	var found *Step
	// The number follows the session's id, so the rest of a line need not be searched.
	const lead = maxIDLen + 64
	number := fmt.Appendf(nil, `"n":%d,`, n)
	visit := func(line []byte) bool {
		if !bytes.Contains(line[:min(len(line), lead)], number) {
			return true
		}
		if step, ok := s.parser()(line); ok && step.N == n {
			found = &step
		}
		return found == nil
	}
	if n == 0 {
		_, err := disk.ReadLines(s.path(stepsName), 0, visit)
		return found, err
	}
	if err := disk.ReadLinesBackward(s.path(stepsName), visit); err != nil || found == nil {
		return nil, err
	}
	if !found.Snapshot.IsZero() || found.SnapshotError != "" {
		return found, nil
	}
	// Only a step that was written ahead of the baseline inherits its files.
	ahead := false
	_, err := disk.ReadLines(s.path(stepsName), 0, func(line []byte) bool {
		step, ok := parseStep(line)
		ahead = ahead || ok && step.N == n
		if ahead && step.Kind == Baseline {
			inherit(found, &step)
		}
		return step.Kind != Baseline
	})
	return found, err
}
