//go:build host

package hosttest

import (
	"strings"
	"testing"
)

func TestALargeDiffReachesTheModelInPages(t *testing.T) {
	t.Parallel()
	h := New(t, map[string]string{"app.txt": "old\n"})
	h.Flags = []string{"--allowedTools", chronosTool + "diff"}
	diff := func(more Input) Reply {
		more["checkpoint_id"] = "latest"
		return Use(chronosTool+"diff", more)
	}
	h.Model.On("pages", Bash(`seq -f '語"😀%g' 30000 >app.txt; echo the last file >z.txt`),
		diff(Input{}), diff(Input{"offset": 100_000}), diff(Input{"path": "z.txt"}))
	h.Model.On("all at once", diff(Input{"max_chars": 400_000}))
	const refusal = "exceeds maximum allowed tokens"

	h.Work("pages")
	heard := strings.Join(h.Model.Requests(), "")
	for _, part := range []string{"😀500", "next_offset", "😀12000", "+the last file"} {
		if !strings.Contains(heard, part) {
			t.Errorf("the model did not hear %q", part)
		}
	}
	if h.Model.Heard(refusal) || h.Model.Heard("persisted-output") {
		t.Error("the host refused a page")
	}
	if h.Work("all at once"); !h.Model.Heard(refusal) {
		t.Error("the host took the whole diff, so its limit has changed")
	}
}
