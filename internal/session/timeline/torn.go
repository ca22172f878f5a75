package timeline

import (
	"encoding/json"
	"os"

	"timemachine/internal/base/disk"
)

// Unreadable counts the lines of the timeline that readers pass over.
func (s *Session) Unreadable() (lines int, err error) {
	_, err = disk.ReadLines(s.path(stepsName), 0, func(line []byte) bool {
		if _, ok := parseStep(line); !ok {
			lines++
		}
		return true
	})
	return lines, err
}

// DropTornTails cuts off what a kill or a power loss left unfinished at the end
// of the steps and the turns, and returns the number of files that it cut.
func (w *Writer) DropTornTails() (cut int, err error) {
	for _, name := range []string{stepsName, turnsName} {
		var whole int64
		var last []byte
		_, err := disk.ReadLines(w.path(name), 0, func(line []byte) bool {
			whole, last = whole+int64(len(last)), line
			return true
		})
		if err != nil {
			return cut, err
		}
		if len(last) == 0 || last[len(last)-1] == '\n' || json.Valid(last) {
			continue
		}
		if err := os.Truncate(w.path(name), whole); err != nil {
			return cut, err
		}
		if cut++; name == stepsName {
			w.State.Size = whole // or the state would be taken for one that lost steps
		}
	}
	return cut, nil
}
