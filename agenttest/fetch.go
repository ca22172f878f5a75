//go:build host

package agenttest

import (
	"cmp"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"sync"

	"timemachine/internal/base/disk"
)

// folder is where npm installs the agent. AGENTTEST_CACHE moves all of them.
func (a *Agent) folder() string {
	cache, _ := filepath.Abs(cmp.Or(os.Getenv("AGENTTEST_CACHE"), "../.cache/agents")) // a test has a current folder
	return filepath.Join(cache, a.Name+"-"+a.version())
}

// pins has a package and its lock file for each agent. The package's version is the agent's. After you change one, run
// this in its folder: npm install --package-lock-only --omit-lockfile-registry-resolved
//
//go:embed pins/*/package*.json
var pins embed.FS

func (a *Agent) version() string {
	var pin struct{ Version string }
	data, _ := pins.ReadFile("pins/" + a.Name + "/package.json") // without it, the install fails
	_ = json.Unmarshal(data, &pin)
	return pin.Version
}

func (a *Agent) install() error {
	pin, _ := fs.Sub(pins, "pins/"+a.Name) // the name is a valid path
	if err := errors.Join(os.RemoveAll(a.folder()), os.CopyFS(a.folder(), pin)); err != nil {
		return err
	}
	npm := exec.Command("npm", "ci", "--ignore-scripts", "--no-audit", "--no-fund", "--loglevel=error")
	npm.Dir = a.folder()
	if out, err := npm.CombinedOutput(); err != nil {
		return fmt.Errorf("install %s: %w\n%s", a.Name, err, out)
	}
	return nil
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
		running.Go(func() { failures[i] = a.install() })
	}
	running.Wait()
	return errors.Join(failures...)
}
