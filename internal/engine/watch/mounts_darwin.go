package watch

import (
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

// mounts follows the mount points in a project.
type mounts struct {
	root   string
	inside []string // from the root
}

func openMounts(root string) (*mounts, error) {
	m := &mounts{root: root}
	return m, m.reread()
}

// changed reports whether a mount in the project has come or gone since the last call.
func (m *mounts) changed() bool {
	before := m.inside
	return m.reread() != nil || !slices.Equal(before, m.inside)
}

func (m *mounts) reread() error {
	count, err := unix.Getfsstat(nil, unix.MNT_NOWAIT)
	if err != nil {
		return err
	}
	table := make([]unix.Statfs_t, count)
	if _, err := unix.Getfsstat(table, unix.MNT_NOWAIT); err != nil {
		return err
	}
	m.inside = nil
	for i := range table {
		if path, below := strings.CutPrefix(unix.ByteSliceToString(table[i].Mntonname[:]), m.root+"/"); below {
			m.inside = append(m.inside, path)
		}
	}
	return nil
}

func (*mounts) close() {}
