package install

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"

	"timemachine/internal/base/shell"
)

// OnPath returns the tm that a shell would start, if any, and whether it is the
// one in Bin.
func (in Installation) OnPath() (found string, ours bool) {
	found, err := exec.LookPath("tm")
	if err != nil {
		return "", false
	}
	return found, sameFile(found, filepath.Join(in.Bin, "tm"))
}

func sameFile(a, b string) bool {
	first, err1 := os.Stat(a)
	second, err2 := os.Stat(b)
	return err1 == nil && err2 == nil && os.SameFile(first, second)
}

// PathAdvice says how a user of the shell, as SHELL names it, puts Bin first on PATH.
func (in Installation) PathAdvice(login string) string {
	if strings.ContainsRune(in.Bin, filepath.ListSeparator) {
		return "PATH cannot hold a folder with a colon in its name; " + elsewhere
	}
	profile := "your shell's profile"
	switch filepath.Base(login) {
	case "fish":
		return "run this once: fish_add_path --move '" + strings.NewReplacer(`\`, `\\`, `'`, `\'`).Replace(in.Bin) + "'"
	case "zsh":
		profile = "~/.zshrc"
	case "bash":
		if profile = "~/.bashrc"; runtime.GOOS == "darwin" {
			profile = "~/.bash_profile"
		}
	}
	return "add this to " + profile + ": export PATH=" + shell.Join([]string{in.Bin}) + `:"$PATH"`
}
