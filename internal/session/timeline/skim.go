package timeline

import (
	"bytes"
	"fmt"
	"slices"

	"timemachine/internal/base/disk"
)

// BackwardNumbered is Backward for the steps whose number begins with these
// digits. It parses no other.
func (s *Session) BackwardNumbered(digits string, visit func(*Step) bool) error {
	parse := s.parser()
	key, prefix := []byte(`"n":`), []byte(digits)
	return disk.ReadLinesBackward(s.path(stepsName), func(line []byte) bool {
		if _, number, _ := bytes.Cut(line, key); !bytes.HasPrefix(number, prefix) {
			return true
		}
		step, ok := parse(line)
		return !ok || visit(&step)
	})
}

// BranchNames lists the session's branches, the latest used first.
func (s *Session) BranchNames() ([]string, error) {
	return s.distinct("branch", func(step Step) string { return step.Branch })
}

// ToolNames lists the tools that the session has called, the latest used first.
func (s *Session) ToolNames() ([]string, error) {
	return s.distinct("tool", func(step Step) string { return step.Tool })
}

// distinct parses only the lines in which the field seems to have a new value.
func (s *Session) distinct(field string, value func(Step) string) ([]string, error) {
	var values []string
	parse, key := s.parser(), []byte(`"`+field+`":"`)
	err := disk.ReadLinesBackward(s.path(stepsName), func(line []byte) bool {
		_, after, has := bytes.Cut(line, key)
		seeming, _, _ := bytes.Cut(after, []byte(`"`))
		// With an escape in it, the text is not the value.
		if !has || !bytes.Contains(seeming, []byte(`\`)) && slices.Contains(values, string(seeming)) {
			return true
		}
		if step, ok := parse(line); ok && value(step) != "" && !slices.Contains(values, value(step)) {
			values = append(values, value(step))
		}
		return true
	})
	return values, err
}

// Step returns step n as Steps gives it, or nil. Unless it has no snapshot, no other step is parsed.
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
	steps, err := s.Steps()
	if i := slices.IndexFunc(steps, func(step Step) bool { return step.N == n }); i >= 0 {
		found = &steps[i]
	}
	return found, err
}
