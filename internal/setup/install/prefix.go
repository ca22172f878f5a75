// Package install puts the programs, the plugin and the manual under a prefix, and takes
// them away again. Telling an agent of them is the work of that agent's package.
package install

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"

	"timemachine/internal/base/fail"
	"timemachine/internal/base/shell"
	"timemachine/internal/engine/store"
)

// DefaultPrefix is where an archive installs itself.
const DefaultPrefix = "~/.local"

const shareFolder = "share/time-machine"

// elsewhere ends the hints that suggest another prefix.
const elsewhere = `choose another folder with "tm install --prefix DIR" or "make install PREFIX=DIR"`

// Installation is the programs and the files that go with them.
type Installation struct {
	Dir string // holds the plugin and the receipt
	Bin string // the folder of the programs, with links resolved, except the one to Homebrew's current version

	binName string // what Bin is called in the prefix
}

// Prefix is the folder that holds the programs' folder and share.
func (in Installation) Prefix() string { return filepath.Dir(filepath.Dir(in.Dir)) }

func (in Installation) usualBin() bool { return in.binName == "bin" }

// around returns the installation in the prefix of bin, a resolved path.
func around(bin string) Installation {
	in := Installation{Dir: filepath.Join(filepath.Dir(bin), shareFolder), Bin: bin, binName: filepath.Base(bin)}
	// ~/.local/bin is often a link into a repository of dotfiles. That is no place
	// for share, and neither man nor a shell would look there.
	if usual, err := expand(DefaultPrefix); err == nil && store.Resolve(filepath.Join(usual, "bin")) == bin && !in.written() {
		in.Dir, in.binName = filepath.Join(store.Resolve(usual), shareFolder), "bin"
	}
	return in
}

// Under returns the installation in a prefix as typed. Links
// in the programs' folder are resolved, as they are for a running program.
func Under(prefix string) (Installation, error) {
	prefix, err := expand(prefix)
	if err != nil {
		return Installation{}, err
	}
	return around(store.Resolve(filepath.Join(prefix, "bin"))), nil
}

// expand fills in the home folder, which neither make nor "--prefix=~/x" does.
func expand(prefix string) (string, error) {
	switch {
	case prefix == "":
		return "", fail.Usage("the prefix is empty").Hint("name a folder, such as %s", DefaultPrefix)
	case prefix[0] != '~':
		return prefix, nil
	case prefix != "~" && !strings.HasPrefix(prefix, "~/"):
		return "", fail.Usage("cannot tell where %s is", prefix).Hint("give the folder's whole path")
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return "", fail.New("cannot tell where %s is: %w", prefix, err).Hint(elsewhere)
	}
	return home + prefix[1:], nil
}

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
