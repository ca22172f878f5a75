package timeline

import (
	"bytes"
	"fmt"
	"slices"
	"strconv"
	"time"

	"timemachine/internal/base/disk"
)

// BackwardNumbered is Backward for the steps whose number begins with these
// digits. It parses no other.
func (s *Session) BackwardNumbered(digits string, visit func(*Step) bool) error {
	key, prefix := []byte(`"n":`), []byte(digits)
	return s.sifted(func(line []byte) bool {
		_, number, _ := bytes.Cut(line, key)
		return bytes.HasPrefix(number, prefix)
	}, visit)
}

// RestoresBackward visits the steps that went back, latest first. It parses no
// other, and stops at a step of whose number and time tooOld holds.
func (s *Session) RestoresBackward(tooOld func(n int, at time.Time) bool, visit func(*Step)) error {
	parse := s.parser()
	return disk.ReadLinesBackward(s.path(stepsName), func(line []byte) bool {
		kind := firstValue(line, `"kind":"`, '"')
		if string(kind) == string(Restored) {
			if step, ok := parse(line); ok && step.Restore != nil {
				visit(&step)
			}
		}
		var at time.Time
		n, err := strconv.Atoi(string(firstValue(line, `"n":`, ',')))
		return err != nil || at.UnmarshalText(firstValue(line, `"time":"`, '"')) != nil || !tooOld(n, at)
	})
}

// firstValue serves for the fields that are written ahead of any recorded text.
func firstValue(line []byte, key string, end byte) []byte {
	_, value, _ := bytes.Cut(line, []byte(key))
	value, _, _ = bytes.Cut(value, []byte{end})
	return value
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

// TurnFiles lists the files that each of these turns changed, by name. It parses only the steps that did so.
func (s *Session) TurnFiles(turns []int) (map[int][]string, error) {
	if len(turns) == 0 {
		return nil, nil
	}
	files, first := map[int][]string{}, slices.Min(turns)
	err := disk.ReadLinesBackward(s.path(stepsName), func(line []byte) bool {
		lead, _, _ := bytes.Cut(line, []byte(`"time":`))
		_, rest, has := bytes.Cut(lead, []byte(`"turn":`))
		digits, _, _ := bytes.Cut(rest, []byte(","))
		turn, _ := strconv.Atoi(string(digits))
		if slices.Contains(turns, turn) && bytes.Contains(line, []byte(`"files_total":`)) {
			if step, ok := parseStep(line); ok && step.OwnTurn() == turn {
				for _, f := range step.Files {
					files[turn] = append(files[turn], f.Name())
				}
			}
		}
		// Only a subagent can still work for an earlier turn while a later one runs.
		return !has || turn >= first || bytes.Contains(lead, []byte(`"agent":`))
	})
	for turn, names := range files {
		slices.Sort(names)
		files[turn] = slices.Compact(names)
	}
	return files, err
}
