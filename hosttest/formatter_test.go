//go:build host

package hosttest

import (
	"strings"
	"testing"
)

func TestUndoTakesBackWhatTheUsersFormatterDid(t *testing.T) {
	t.Parallel()
	const before = "package p\n\nconst mine = 1\n\n// One.\n// Two.\n// Three.\n\nfunc f() {}\n"
	for _, event := range []string{"PostToolUse", "Stop"} {
		t.Run(event, func(t *testing.T) {
			t.Parallel()
			h := New(t, map[string]string{"p.go": before, "notes.txt": "old\n"})
			h.Lend("gofmt")
			// The pause has the formatter write after the recorder's hook of the same event has looked.
			h.Configure(Hook(event, "sleep 0.5; gofmt -w p.go"))
			h.Model.On("do the work",
				Use("Read", Input{"file_path": h.Abs("p.go")}),
				Use("Edit", Input{"file_path": h.Abs("p.go"), "old_string": "func f() {}", "new_string": "func f( ) int {return 1+1}"}),
				Use("Read", Input{"file_path": h.Abs("notes.txt")}))
			h.Model.Meanwhile(3, func() {
				h.Must("sed", "-i", "s/mine = 1/mine = 2/", "p.go")
				h.Write("notes.txt", "the person's\n")
			})
			h.Work("do the work")
			wantText(t, h.Must("cat", "p.go"), "func f() int { return 1 + 1 }", "mine = 2")
			h.Must("tm", "undo", "--yes")
			h.WantFiles(map[string]string{"p.go": strings.Replace(before, "mine = 1", "mine = 2", 1), "notes.txt": "the person's\n"})
		})
	}
}
