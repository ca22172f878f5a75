// Command tm-setup puts Time Machine in place.
package main

import (
	"os"
	"path/filepath"

	"timemachine/internal/base/fail"
	"timemachine/internal/cause/isolate"
	"timemachine/internal/engine/store"
	"timemachine/internal/ui/cli"
)

func main() {
	isolate.Enter()
	var grammar struct {
		cli.Globals
		Install    installCommand    `cmd:""`
		Uninstall  uninstallCommand  `cmd:""`
		Doctor     doctorCommand     `cmd:""`
		Completion completionCommand `cmd:""`
		Demo       demoCommand       `cmd:""`
	}
	cli.Main("tm-setup", &grammar)
}

// ownFolder is where this program and its siblings are.
func ownFolder() (string, error) {
	self, err := os.Executable()
	if err != nil {
		return "", fail.New("cannot tell where the programs are: %w", err)
	}
	return filepath.Dir(store.Resolve(self)), nil
}
