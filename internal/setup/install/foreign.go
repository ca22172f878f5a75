package install

import (
	"debug/buildinfo"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"timemachine/internal/base/disk"
	"timemachine/internal/base/fail"
	"timemachine/internal/base/textfile"
	"timemachine/internal/setup/manual"
)

// module is the name that the Go toolchain records in each of the programs.
const module = "timemachine"

// maxText is far more bytes than any of our pages or lists has.
const maxText = 1 << 20

// foreign reports whether a name, from the prefix, is taken by something that no
// release of ours wrote. It goes by the file and not by the receipt, which
// anybody can edit, and which does not know of a file replaced since.
func (in Installation) foreign(name string) bool {
	file := filepath.Join(in.Prefix(), name)
	stat, err := os.Stat(file)
	switch {
	case name != filepath.Clean(name) || !filepath.IsLocal(name):
		return true
	case err != nil:
		return disk.Exists(file) // a link that leads nowhere just now
	case !stat.Mode().IsRegular():
		return true
	case name == shareFolder+"/"+manifestFile, strings.HasPrefix(name, shareFolder+"/plugin/"):
		return false // checkFolder vouches for these
	case stat.Size() == 0: // what a power loss leaves
		return !slices.Contains(slices.Concat(in.programNames(), manual.Names()), name)
	case filepath.Dir(name) == in.binName:
		// It is read, not run: nothing says what a stranger's tm would do.
		info, err := buildinfo.ReadFile(file)
		return err != nil || info.Main.Path != module
	}
	return !manual.Wrote(readSmall(file))
}

// checkFolder refuses to write over another plugin, such as a clone of the repository.
func (in Installation) checkFolder() error {
	taken := func(name string) bool { return disk.Exists(filepath.Join(in.Prefix(), name)) }
	if !in.written() && (disk.Exists(in.receiptFile()) || slices.ContainsFunc(pluginNames(), taken)) {
		return fail.Refused("%s holds a plugin that tm install did not write; nothing was changed", in.Dir).
			Hint("move it out of the way, or %s", elsewhere)
	}
	return nil
}

// written reports whether Dir is install's work, whole or begun.
func (in Installation) written() bool { return writtenByInstall(in.Dir) }

// IsAnother reports whether dir is the Dir of a different installation.
func (in Installation) IsAnother(dir string) bool {
	return dir != "" && writtenByInstall(dir) && !sameFile(dir, in.Dir)
}

func writtenByInstall(dir string) bool {
	return slices.ContainsFunc([]string{manifestFile, receiptName}, func(file string) bool {
		return strings.Contains(string(readSmall(filepath.Join(dir, file))), Signature)
	})
}

// readSmall returns nothing of a file that cannot be one of ours, such as a FIFO.
func readSmall(file string) []byte {
	text, _ := textfile.Read(file, maxText, 0) // nor is one that cannot be read
	return []byte(text)
}
