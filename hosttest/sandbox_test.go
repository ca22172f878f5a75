//go:build host

package hosttest

import (
	"os/exec"
	"strings"
	"testing"
)

func TestTheSandboxLeavesNoTraceAndCanReadTheTimeline(t *testing.T) {
	t.Parallel()
	for _, tool := range []string{"bwrap", "socat"} {
		if _, err := exec.LookPath(tool); err != nil {
			t.Skipf("Claude Code's sandbox needs %s", tool)
		}
	}
	files := map[string]string{"sub/a": "old\n", ".zshrc": ""}
	h := New(t, files)
	h.Configure(object{"sandbox": object{"enabled": true, "failIfUnavailable": true}})
	h.Model.On("do the work",
		Use("Bash", Input{"command": "until [ -e sub/stop ]; do sleep 0.05; done", "run_in_background": true}),
		Bash("echo new > sub/a; cd sub"),
		Bash(`test -e ../.bashrc && echo newer > a && tm log && tm show 2 && tm diff 0 now && tm blame a && tm ls 2 &&
			tm cat now a && tm undo; tm restore 0 && tm status; echo "ended with $?"`),
		Bash("touch stop"))
	h.Work("do the work")
	h.WantSteps("baseline", "Bash background", "Bash ok M:sub/a", "Bash ok M:sub/a", "Bash ok A:sub/stop")
	wantText(t, strings.Join(h.Model.Requests(), ""), "+newer", "Protected", "ended with 0")
	wantNoText(t, strings.Join(h.Model.Requests(), ""), "read-only file system", "Not protected")
	for _, step := range []string{"1", "2", "3"} {
		if got := h.Must("tm", "ls", step); got != ".zshrc\nsub/a\n" {
			t.Errorf("step %s holds %q", step, got)
		}
	}
	h.Must("tm", "undo", "--yes")
	h.WantFiles(files)
}
