package claude

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"timemachine/internal/session/timeline"
)

// Shell names the shell that ran a step's line, or is "" for our own. A call of Claude Code's
// that was recorded without one most likely had the shell that it would get today.
func (Adapter) Shell(step *timeline.Step) string {
	if step.Shell == "" && step.ByAgent() && step.Host == "" {
		return userShell()
	}
	return step.Shell
}

// userShell is the shell behind the Bash tool: the user's if that is bash or zsh, and else zsh before bash.
func userShell() string {
	for _, name := range []string{os.Getenv("CLAUDE_CODE_SHELL"), os.Getenv("SHELL"), "zsh", "bash"} {
		if base := filepath.Base(name); strings.Contains(base, "bash") || strings.Contains(base, "zsh") {
			if path, err := exec.LookPath(name); err == nil {
				return path
			}
		}
	}
	return ""
}
