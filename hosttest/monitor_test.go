//go:build host

package hosttest

import "testing"

func TestAMonitorIsABackgroundCommand(t *testing.T) {
	t.Parallel()
	h := New(t, nil)
	h.Model.On("do the work",
		Use("Monitor", Input{"description": "watch", "timeout_ms": 60000, "command": "until [ -e ../go ]; do sleep 0.05; done; echo x > watched"}),
		Bash("touch ../go; until [ -e watched ]; do sleep 0.05; done; sleep 1"),
		Bash("echo x > own"))
	h.Work("do the work", "--allowedTools", "Monitor")
	if steps := h.WantSteps("baseline", "Monitor background", "Bash ok A:watched", "Bash ok A:own"); !steps[2].Approximate || steps[3].Approximate {
		t.Errorf("only the call beside the monitor is approximate, but the steps are %#v", steps)
	}
}
