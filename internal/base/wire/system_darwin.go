package wire

import (
	"os"

	"golang.org/x/sys/unix"
)

func mountNamespace() string { return "" }

// shortPath gives dir another name, until release is called.
func shortPath(dir string) (short string, release func(), err error) {
	folder, err := os.MkdirTemp("/tmp", "tm-") // TMPDIR may be long itself
	if err != nil {
		return "", nil, err
	}
	short, release = folder+"/to", func() { os.RemoveAll(folder) }
	if err = os.Symlink(dir, short); err != nil {
		release()
	}
	return short, release, err
}

func peer(fd int) (uid, pid int, err error) {
	who, err := unix.GetsockoptXucred(fd, unix.SOL_LOCAL, unix.LOCAL_PEERCRED)
	if err != nil {
		return 0, 0, err
	}
	pid, err = unix.GetsockoptInt(fd, unix.SOL_LOCAL, unix.LOCAL_PEERPID)
	return int(who.Uid), pid, err
}
