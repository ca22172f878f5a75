package repos

import "golang.org/x/sys/unix"

func birthTime(path string) int64 {
	var st unix.Stat_t
	if unix.Stat(path, &st) != nil {
		return 0
	}
	return st.Btim.Nano()
}
