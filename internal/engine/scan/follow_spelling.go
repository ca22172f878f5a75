package scan

import (
	"strings"
	"unicode/utf8"
)

// NoticeAnySpelling is NoticePath for a report that may have another letter case
// or Unicode form than the listing has, as on macOS. A folder that is reported is
// listed again: Watchman says nothing of a name that went before it got to a new folder.
func (w *Follower) NoticeAnySpelling(path string) { w.index.top.noticeAnySpelling(path) }

func (f *folder) noticeAnySpelling(path string) {
	if f == nil || f.watched == nil {
		return
	}
	name, rest, deeper := strings.Cut(path, "/")
	f.notice(name)
	if e := f.find(name); e != nil {
		if deeper {
			e.sub.noticeAnySpelling(rest)
		} else if e.sub != nil && e.sub.watched != nil {
			e.sub.watched.relist = true
		}
		return
	}
	// Unicode's tables would cost every program's start, so any two names beyond ASCII count as alike.
	plain := isASCII(name)
	if !plain {
		f.notice("")
	}
	for i := 0; deeper && i < len(f.entries); i++ {
		if e := &f.entries[i]; e.sub != nil && (strings.EqualFold(e.name, name) || !plain && !isASCII(e.name)) {
			e.sub.noticeAnySpelling(rest)
		}
	}
}

func isASCII(name string) bool {
	return !strings.ContainsFunc(name, func(r rune) bool { return r >= utf8.RuneSelf })
}
