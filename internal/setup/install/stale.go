package install

import (
	"bytes"
	"path/filepath"

	"timemachine/plugin"
)

// Stale lists the files of the plugin in dir that are neither as Write would
// make them nor as the repository has them.
func (m Marketplace) Stale(dir string) (stale []string) {
	for _, file := range pluginFiles() {
		// Both are built in. A file that cannot be read equals neither.
		source, _ := plugin.Files.ReadFile(file)
		written, _ := m.content(file)
		if got := readSmall(filepath.Join(dir, file)); !bytes.Equal(got, source) && !bytes.Equal(got, written) {
			stale = append(stale, file)
		}
	}
	return stale
}
