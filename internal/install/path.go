package install

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"

	"timemachine/internal/fail"
	"timemachine/internal/shellline"
	"timemachine/internal/store"
)

// DefaultPrefix is where an archive installs itself.
const DefaultPrefix = "~/.local"

// OnPath returns the tm that a shell would start, if any, and whether it is the
// one in Bin.
func (m Marketplace) OnPath() (found string, ours bool) {
	found, err := exec.LookPath("tm")
	if err != nil {
		return "", false
	}
	return found, sameFile(found, filepath.Join(m.Bin, "tm"))
}

func sameFile(a, b string) bool {
	first, err1 := os.Stat(a)
	second, err2 := os.Stat(b)
	return err1 == nil && err2 == nil && os.SameFile(first, second)
}

// PathAdvice says how a user of the shell, as SHELL names it, puts Bin first on PATH.
func (m Marketplace) PathAdvice(shell string) string {
	if strings.ContainsRune(m.Bin, filepath.ListSeparator) {
		return "PATH cannot hold a folder with a colon in its name; " + elsewhere
	}
	profile := "your shell's profile"
	switch filepath.Base(shell) {
	case "fish":
		return "run this once: fish_add_path --move '" + strings.NewReplacer(`\`, `\\`, `'`, `\'`).Replace(m.Bin) + "'"
	case "zsh":
		profile = "~/.zshrc"
	case "bash":
		if profile = "~/.bashrc"; runtime.GOOS == "darwin" {
			profile = "~/.bash_profile"
		}
	}
	return "add this to " + profile + ": export PATH=" + shellline.Join([]string{m.Bin}) + `:"$PATH"`
}

// Under returns the marketplace of the installation in a prefix as typed. Links
// in the programs' folder are resolved, as they are for a running program.
func Under(prefix string) (Marketplace, error) {
	if prefix == "" {
		return Marketplace{}, fail.Usage("the prefix is empty").Hint("name a folder, such as %s", DefaultPrefix)
	}
	// Neither make nor "--prefix=~/x" expands it.
	if prefix == "~" || strings.HasPrefix(prefix, "~/") {
		home, err := os.UserHomeDir()
		if err != nil {
			return Marketplace{}, fail.New("cannot tell where %s is: %w", prefix, err).Hint(elsewhere)
		}
		prefix = home + prefix[1:]
	}
	return Beside(store.Resolve(filepath.Join(prefix, "bin"))), nil
}
