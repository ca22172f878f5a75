//go:build !linux

package testkit

import (
	"os/exec"
	"strconv"
	"strings"
)

// Running returns the processes of this run's programs whose arguments name this Scratch.
func (s *Scratch) Running() []int {
	out, _ := exec.Command("ps", "-xww", "-o", "pid=,command=").Output()
	var pids []int
	for line := range strings.Lines(string(out)) {
		number, command, _ := strings.Cut(strings.TrimSpace(line), " ")
		pid, err := strconv.Atoi(number)
		if err == nil && strings.HasPrefix(command, s.Bin+"/") && strings.Contains(command, s.Work+"/") {
			pids = append(pids, pid)
		}
	}
	return pids
}
