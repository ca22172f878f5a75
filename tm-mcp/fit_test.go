package main

import (
	"fmt"
	"strings"
	"testing"
)

func TestEveryAnswerFitsTheHost(t *testing.T) {
	for _, limit := range []int{25_000, 8_000} {
		t.Run(fmt.Sprint(limit), func(t *testing.T) {
			c := connect(t, withRollback, fmt.Sprint("MAX_MCP_OUTPUT_TOKENS=", limit))
			fits := func(tool string, a args) reply {
				t.Helper()
				r := c.ok(tool, a)
				if r.Size > limit {
					t.Fatalf("%s %v answered with %d bytes", tool, a, r.Size)
				}
				return r
			}
			for range 30 {
				fits("checkpoint", args{"description": strings.Repeat("語 ", 250)})
			}
			if r := fits("list_checkpoints", nil); r.Rest == "" || r.More != (len(r.Checkpoints) < 30) {
				t.Errorf("the list has %d, more is %v, and rest %q", len(r.Checkpoints), r.More, r.Rest)
			}
			for i := range 120 {
				c.write(fmt.Sprintf("%s-%d", strings.Repeat("long ", 40), i), "x\n")
			}
			c.write("a.txt", strings.Repeat("\"\\\t\x01 😀語\n", 1500)+strings.Repeat("語", 9000))

			whole := c.ok("diff", args{"from_checkpoint": "latest", "max_chars": 400_000})
			var pages strings.Builder
			for r := (reply{Truncated: true}); r.Truncated; pages.WriteString(r.Diff) {
				r = fits("diff", args{"from_checkpoint": "latest", "offset": r.NextOffset})
				if r.FilesTotal != 121 || r.Truncated && (r.Diff == "" || !strings.Contains(r.Rest, "next_offset")) {
					t.Fatalf("a page is %+v", r)
				}
			}
			if whole.Truncated || pages.String() != whole.Diff {
				t.Errorf("the pages have %d bytes, and the whole diff %d", pages.Len(), len(whole.Diff))
			}
			if r := fits("diff", args{"from_checkpoint": "latest", "path": "./a.txt"}); fmt.Sprint(r.NewFiles) != "[a.txt]" {
				t.Errorf("one path gave %q", r.NewFiles)
			}
			c.fails("diff", args{"from_checkpoint": "latest", "path": "../a.txt"}, "outside the project")
			c.fails("diff", args{"from_checkpoint": "latest", "offset": 9_000_000}, "past the end")
			if r := fits("rollback", args{"checkpoint_id": "latest"}); r.FilesTotal != 121 || r.Safety == "" || r.Rest == "" {
				t.Errorf("the rollback is %+v", r)
			}
		})
	}
}
