package install

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"timemachine/internal/shellline"
)

// MinClaude is the oldest Claude Code that runs the plugin.
const MinClaude = "2.1.287"

// ErrNoClaude means that Claude Code's own command could not be found.
var ErrNoClaude = errors.New("claude is not on PATH")

// claudeTimeout is far more than these commands, which read only local files, need.
const claudeTimeout = 2 * time.Minute

// commands returns the command lines that register the plugin. Each can be
// repeated, also after the marketplace has moved.
func (m Marketplace) commands() [][]string {
	return [][]string{
		{"claude", "plugin", "marketplace", "add", m.Dir},
		{"claude", "plugin", "install", name + "@" + name},
	}
}

// Register installs and enables the plugin for the user, through Claude Code's
// own commands: the files in which it keeps this are not ours to edit.
func (m Marketplace) Register(ctx context.Context) error {
	if _, err := exec.LookPath("claude"); err != nil {
		return ErrNoClaude
	}
	ctx, cancel := context.WithTimeout(ctx, claudeTimeout)
	defer cancel()
	for _, words := range m.commands() {
		cmd := exec.CommandContext(ctx, words[0], words[1:]...)
		cmd.WaitDelay = time.Second
		if out, err := cmd.CombinedOutput(); err != nil && !errors.Is(err, exec.ErrWaitDelay) {
			said := strings.Join(strings.Fields(string(out)), " ")
			return fmt.Errorf("%s failed (%w): %s", shellline.Join(words), err, said)
		}
	}
	return nil
}

// OnPath returns the tm that a shell would start, if any, and whether it is the
// one in Bin.
func (m Marketplace) OnPath() (found string, ours bool) {
	found, err := exec.LookPath("tm")
	if err != nil {
		return "", false
	}
	theirs, err1 := os.Stat(found)
	mine, err2 := os.Stat(filepath.Join(m.Bin, "tm"))
	return found, err1 == nil && err2 == nil && os.SameFile(theirs, mine)
}
