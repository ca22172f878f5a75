package install

import (
	"os"
	"path/filepath"
	"strings"

	"timemachine/internal/base/fail"
	"timemachine/internal/engine/store"
)

// DefaultPrefix is where an archive installs itself.
const DefaultPrefix = "~/.local"

// Beside returns the marketplace that goes with the programs in bin, a resolved
// path: PREFIX/share/time-machine for PREFIX/bin.
func Beside(bin string) Marketplace {
	m := Marketplace{Dir: filepath.Join(filepath.Dir(bin), marketplaceFolder), Bin: bin, binName: filepath.Base(bin)}
	// ~/.local/bin is often a link into a repository of dotfiles. That is no place
	// for share, and neither man nor a shell would look there.
	if usual, err := expand(DefaultPrefix); err == nil && store.Resolve(filepath.Join(usual, "bin")) == bin && !m.written() {
		m.Dir, m.binName = filepath.Join(store.Resolve(usual), marketplaceFolder), "bin"
	}
	return m
}

// Under returns the marketplace of the installation in a prefix as typed. Links
// in the programs' folder are resolved, as they are for a running program.
func Under(prefix string) (Marketplace, error) {
	prefix, err := expand(prefix)
	if err != nil {
		return Marketplace{}, err
	}
	return Beside(store.Resolve(filepath.Join(prefix, "bin"))), nil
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
