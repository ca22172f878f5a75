package disk

import "golang.org/x/sys/unix"

// Identify returns the identity of the file or folder at path.
func Identify(path string) Identity {
	var st unix.Stat_t
	if unix.Stat(path, &st) != nil {
		return Identity{}
	}
	return identity(st.Ino, st.Btim.Nano())
}
