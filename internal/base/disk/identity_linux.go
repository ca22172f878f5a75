package disk

import "golang.org/x/sys/unix"

// Identify returns the identity of the file or folder at path.
func Identify(path string) Identity {
	var st unix.Statx_t
	if unix.Statx(unix.AT_FDCWD, path, 0, unix.STATX_BTIME|unix.STATX_INO, &st) != nil || st.Mask&unix.STATX_BTIME == 0 {
		return Identity{}
	}
	return identity(st.Ino, st.Btime.Sec*1e9+int64(st.Btime.Nsec))
}
