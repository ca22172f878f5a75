package history

import (
	"os/exec"
	"strings"
	"testing"
)

func TestNamesFollowGit(t *testing.T) {
	for _, name := range []string{
		"try", "t", "t2x", "fix/login", "v1.2", "試す", "a@b", "", "a b", "a\nb", "a..b", "a^", "a~", "a?", "a*", "a[", `a\b`,
		"session:x", ".a", "a.", "a/", "/a", "a//b", "a/.b", "a.lock", "a.lock/b", "a@{1}",
	} {
		git := exec.CommandContext(t.Context(), "git", "check-ref-format", "refs/heads/"+name)
		git.Env = []string{"HOME=" + t.TempDir(), "GIT_CONFIG_NOSYSTEM=1"}
		if got, want := CheckBranchName(name), git.Run(); (got == nil) != (want == nil) {
			t.Errorf("%q: got %v, git %v", name, got, want)
		}
	}
}

func TestNamesThatWouldMislead(t *testing.T) {
	for _, name := range []string{"3", "T2", "Now", "head", "@", "-x", "a\u202eb", "\xff", strings.Repeat("a", maxNameLen+1)} {
		if CheckBranchName(name) == nil {
			t.Errorf("%q was accepted", name)
		}
	}
}
