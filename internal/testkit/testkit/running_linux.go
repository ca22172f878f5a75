package testkit

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// Running returns the processes of this run's programs that belong to this Scratch.
func (s *Scratch) Running() []int {
	entries, _ := os.ReadDir("/proc")
	var pids []int
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		// Unlike exe and environ, cmdline is readable after a change of user.
		line, _ := os.ReadFile(filepath.Join("/proc", entry.Name(), "cmdline"))
		exe, _ := os.Readlink(filepath.Join("/proc", entry.Name(), "exe"))
		if filepath.Dir(exe) != s.Bin && !strings.HasPrefix(string(line), s.Bin+"/") {
			continue
		}
		environment, _ := os.ReadFile(filepath.Join("/proc", entry.Name(), "environ"))
		if strings.Contains(string(line)+string(environment), s.Work+"/") {
			pids = append(pids, pid)
		}
	}
	return pids
}
