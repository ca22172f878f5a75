package watch

import (
	"os"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

const mountTable = "/proc/self/mountinfo"

// mounts follows the mount table, of which inotify says nothing.
type mounts struct {
	fd     int
	root   string
	lines  []string // of the mounts at, above or below the root
	inside []string // the mount points below the root, from there
}

func openMounts(root string) (*mounts, error) {
	fd, err := unix.Open(mountTable, unix.O_RDONLY|unix.O_CLOEXEC, 0)
	if err != nil {
		return nil, err
	}
	m := &mounts{fd: fd, root: root}
	m.reread()
	return m, nil
}

// changed reports whether a mount that bears on the project has come or gone since the last call.
func (m *mounts) changed() bool {
	n, err := unix.Poll([]unix.PollFd{{Fd: int32(m.fd), Events: unix.POLLPRI}}, 0)
	return (n != 0 || err != nil) && m.reread()
}

func (m *mounts) reread() (differs bool) {
	table, err := os.ReadFile(mountTable)
	before := m.lines
	m.lines, m.inside = mountsAround(string(table), m.root)
	return err != nil || !slices.Equal(before, m.lines)
}

func mountsAround(table, root string) (lines, inside []string) {
	const pointField = 4
	unescape := strings.NewReplacer(`\040`, " ", `\011`, "\t", `\012`, "\n", `\134`, `\`)
	for line := range strings.Lines(table) {
		fields := strings.Split(line, " ")
		if len(fields) <= pointField {
			continue
		}
		point := unescape.Replace(fields[pointField])
		path, below := strings.CutPrefix(point, root+"/")
		if below {
			inside = append(inside, path)
		}
		if below || strings.HasPrefix(root+"/", strings.TrimSuffix(point, "/")+"/") {
			lines = append(lines, line)
		}
	}
	return lines, inside
}

func (m *mounts) close() { _ = unix.Close(m.fd) }
