//go:build host

package agenttest

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"

	"timemachine/internal/base/disk"
)

// folder is where npm installs the agent. AGENTTEST_CACHE moves all of them.
func (a *Agent) folder() string {
	cache, _ := filepath.Abs(cmp.Or(os.Getenv("AGENTTEST_CACHE"), "../.cache/agents")) // a test has a current folder
	return filepath.Join(cache, a.Name+"-"+a.version)
}

func (a *Agent) path() string { return filepath.Join(a.folder(), "node_modules", a.program) }

// Fetch installs the pinned agents that are missing, side by side.
func Fetch() error {
	failures := make([]error, len(All))
	var running sync.WaitGroup
	for i, a := range All {
		if disk.Exists(a.path()) {
			continue
		}
		running.Go(func() {
			npm := exec.Command("npm", "install", "--prefix", a.folder(), "--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error", a.npm+"@"+a.version)
			if out, err := npm.CombinedOutput(); err != nil {
				failures[i] = fmt.Errorf("install %s: %w\n%s", a.npm, err, out)
			}
		})
	}
	running.Wait()
	return errors.Join(failures...)
}
