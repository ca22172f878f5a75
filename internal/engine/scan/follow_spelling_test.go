package scan

import "testing"

func TestAReportInAnotherSpellingReachesItsFile(t *testing.T) {
	for _, c := range []struct {
		folder, file, report string
		want                 bool
	}{
		{"Src", "Main.go", "SRC/main.GO", true},
		{"caf\u00e9", "a", "cafe\u0301/a", true},
		{"src", "cafe\u0301", "src/caf\u00e9", true},
		{"src", "a", "src/b", false},
		{"src", "a", "other/a", false},
	} {
		top := &folder{watched: &watchState{}}
		sub := &folder{parent: top, watched: &watchState{}, entries: []entry{{name: c.file, state: captured}}}
		top.entries = []entry{{name: c.folder, isDir: true, sub: sub}}
		top.noticeAnySpelling(c.report)
		sub.doubtReported()
		if got := !sub.watched.vouchesFor(&sub.entries[0]); got != c.want {
			t.Errorf("after a report of %q, %s/%s may have changed: %v", c.report, c.folder, c.file, got)
		}
	}
}

func TestAFolderThatIsReportedIsListedAgain(t *testing.T) {
	top := &folder{watched: &watchState{}}
	sub := &folder{parent: top, watched: &watchState{}}
	top.entries = []entry{{name: "new", isDir: true, sub: sub}}
	top.noticeAnySpelling("new/file")
	before := sub.doubtReported()
	top.noticeAnySpelling("new")
	if after := sub.doubtReported(); !before || after {
		t.Errorf("the reports counted as exact: %v, then %v", before, after)
	}
}
