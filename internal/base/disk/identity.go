package disk

// Identity stays with a folder through a rename, and passes to no copy of it. The
// inode alone would not do: the next folder made often gets that of one just deleted.
// The device is left out, since its number can change at a restart.
//
// It is zero where there is no such folder, or the disk keeps no birth times.
type Identity struct {
	Inode uint64 `json:"inode"`
	Born  int64  `json:"born"` // in Unix nanoseconds
}

func identity(inode uint64, born int64) Identity {
	if born <= 0 {
		return Identity{}
	}
	return Identity{inode, born}
}

// Known reports whether the identity says anything.
func (id Identity) Known() bool { return id.Born != 0 }
