package shell

import (
	"strings"
	"testing"
)

func TestPrintedVariables(t *testing.T) {
	for want, lines := range map[string][]string{
		"K": {
			"echo $K", `printf '%s\n' "${K:-unset}"`, "echo ${K:0:8}", "printenv K", `printenv "K"`, "K=x; echo $K >&2", "echo $K | cut -c1-9 | cat",
			"docker exec app printenv K", `sh -c 'echo $K'`, `bash -c "echo $K"`, "cat <<< $K", "cat <<E\n$K\nE", "echo $(printenv K)",
			"if true; then echo $K; fi", "cd a && /bin/echo $K 2>/dev/null",
		},
		"": {
			"echo '$K'", "echo ${#K} ${K:+set}", `[ -n "$K" ] && echo set`, "echo $K > f", "echo $K | wc -c", "echo $K | docker login --password-stdin",
			"x=$(echo $K)", `curl -H "A: $K" x; echo done`, "cat > f <<E\n$K\nE", "echo $K | base64 > f", "echo $(", "cat <<'E'\n$K\nE",
		},
	} {
		for _, line := range lines {
			if got := strings.Join(PrintedVariables(line), " "); got != want {
				t.Errorf("PrintedVariables(%q) = %q, want %q", line, got, want)
			}
		}
	}
}
