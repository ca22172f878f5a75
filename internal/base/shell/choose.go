package shell

import (
	"fmt"
	"os/exec"
	"path/filepath"
)

// Choose finds the shell that once ran a line: where it was, else by its name. If
// it is gone, Program stands in and note says so. With no name, it is Program too.
func Choose(recorded string) (program, note string) {
	if recorded == "" {
		return Program(), ""
	}
	for _, name := range []string{recorded, filepath.Base(recorded)} {
		if path, err := exec.LookPath(name); err == nil && filepath.IsAbs(path) {
			return path, ""
		}
	}
	return Program(), fmt.Sprintf("The command ran in %q, which is not installed. %s stands in, and may read it differently.", recorded, Program())
}
