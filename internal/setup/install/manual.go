package install

import (
	"maps"
	"path/filepath"
	"slices"
)

// WriteManual writes man pages and completion scripts, keyed by their paths from
// the prefix. It returns those that it left out because another file has the name.
func (in Installation) WriteManual(files map[string][]byte) (taken []string, err error) {
	r := in.receipt()
	var names []string
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if in.foreign(name) {
			taken = append(taken, filepath.Join(in.Prefix(), name))
		} else {
			names = append(names, name)
		}
	}
	return taken, in.renew(r, &r.Manual, names, func() error {
		for _, name := range names {
			if err := replace(filepath.Join(in.Prefix(), name), files[name], 0o644); err != nil {
				return err
			}
		}
		return nil
	})
}
