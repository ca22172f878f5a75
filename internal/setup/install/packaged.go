package install

import (
	"path/filepath"

	"golang.org/x/sys/unix"

	"timemachine/internal/base/disk"
	"timemachine/internal/engine/store"
)

// Beside returns the installation of the programs in bin, a resolved path. That is
// PREFIX/share/time-machine for PREFIX/bin, unless the prefix is not the user's, as
// with a package. The programs then stay there, and the rest is under DefaultPrefix.
func Beside(bin string) Installation {
	in := around(bin)
	lasting := outsideCellar(bin)
	packaged := bin == "/usr/bin" || lasting != bin || !creatable(in.Dir)
	if usual, err := expand(DefaultPrefix); err == nil && packaged && !in.written() {
		return Installation{Dir: filepath.Join(store.Resolve(usual), shareFolder), Bin: lasting, binName: "bin"}
	}
	return in
}

// outsideCellar turns Homebrew's Cellar/NAME/VERSION/bin, which an upgrade deletes,
// into opt/NAME/bin, which follows it. Any other folder is returned as it is.
func outsideCellar(bin string) string {
	formula := filepath.Dir(filepath.Dir(bin))
	cellar := filepath.Dir(formula)
	opt := filepath.Join(filepath.Dir(cellar), "opt", filepath.Base(formula), filepath.Base(bin))
	if filepath.Base(cellar) == "Cellar" && sameFile(opt, bin) {
		return opt
	}
	return bin
}

// creatable reports whether the user may write in dir, or make it.
func creatable(dir string) bool {
	for !disk.Exists(dir) && dir != filepath.Dir(dir) {
		dir = filepath.Dir(dir)
	}
	return unix.Access(dir, unix.W_OK) == nil
}
