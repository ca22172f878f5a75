package install

import (
	"bytes"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"timemachine/internal/disk"
)

// WriteManual writes man pages and completion scripts, keyed by their paths from
// the prefix. It returns those that it left out because another file has the name.
func (m Marketplace) WriteManual(files map[string][]byte) (taken []string, err error) {
	r := m.receipt()
	var names []string
	for _, name := range slices.Sorted(maps.Keys(files)) {
		file := filepath.Join(m.Prefix(), name)
		if disk.Exists(file) && !slices.Contains(r.Manual, name) {
			if old, err := os.ReadFile(file); err != nil || !bytes.Equal(old, files[name]) {
				taken = append(taken, file)
				continue
			}
		}
		names = append(names, name)
	}
	return taken, m.renew(r, &r.Manual, names, func() error {
		for _, name := range names {
			if err := replace(filepath.Join(m.Prefix(), name), files[name], 0o644); err != nil {
				return err
			}
		}
		return nil
	})
}
