package ignoredfiles

import "timemachine/internal/engine/snapshot"

// Root is an ignored path whose folder a scan has entered.
type Root struct {
	Path string
	Kind Kind
}

// Kind says what a Root or an Entry is.
type Kind byte

// The kinds.
const (
	File   Kind = 'f'
	Folder Kind = 'd'
	// Crowded is a folder with too many ignored names in it to follow them all.
	Crowded Kind = 'c'
)

// Roots gathers the roots that are worth following. Those that come first have the room.
type Roots struct {
	List []Root
	full bool
}

// In returns the function that takes the ignored names of one folder.
func (r *Roots) In(dir string) func(name string, isDir bool) {
	// Each has its own room, so that a heap of files does not hide a folder beside it.
	var files, folders struct{ seen, taken int }
	crowded := false
	return func(name string, isDir bool) {
		kind, count := File, &files
		if isDir {
			kind, count = Folder, &folders
		}
		count.seen++
		judged := count.seen <= maxJudged
		switch {
		case r.full, judged && (isDir && isOutputFolder(name) || !isDir && isByproduct(name)):
		case len(r.List) >= maxRoots:
			r.List, r.full = append(r.List, Root{"", Crowded}), true
		case judged && count.taken < maxFolder:
			r.List = append(r.List, Root{snapshot.Join(dir, name), kind})
			count.taken++
		case !crowded:
			r.List, crowded = append(r.List, Root{dir, Crowded}), true
		}
	}
}
