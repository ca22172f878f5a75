package claude

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"
	"time"

	"timemachine/internal/base/shell"
	"timemachine/internal/engine/settings"
)

// MinVersion is the oldest Claude Code that runs the plugin.
const MinVersion = "2.1.287"

// ErrNotOnPath means that Claude Code's own command could not be found.
var ErrNotOnPath = errors.New("claude is not on PATH")

// commandTimeout is far more than these commands, which read only local files, need.
const commandTimeout = 2 * time.Minute

// PluginID is the plugin as Register installs it.
const PluginID = Name + "@" + Name

// UnregisterCommand takes the marketplace, and its plugin with it, out of Claude Code.
const UnregisterCommand = "claude plugin marketplace remove " + Name

// Register installs and enables the plugin for the user, through Claude Code's
// own commands: the files in which it keeps this are not ours to edit. It can be
// repeated, also after the marketplace has moved.
func (m Marketplace) Register(ctx context.Context) error {
	if _, err := run(ctx, "plugin", "marketplace", "add", m.Dir); err != nil {
		return err
	}
	s := settings.Load()
	if err := makeWay(ctx, s); err != nil {
		return err
	}
	return withKeptOptions(s, func(flags []string) error {
		_, err := run(ctx, append([]string{"plugin", "install", PluginID}, flags...)...)
		return err
	})
}

// Unregister reverses Register, and reports whether there was anything to
// reverse. If Claude Code runs the plugin of another installation, that stays,
// and other is its folder.
func (m Marketplace) Unregister(ctx context.Context) (done bool, other string, err error) {
	out, err := run(ctx, "plugin", "marketplace", "list", "--json")
	if errors.Is(err, ErrNotOnPath) {
		// The user is about to run UnregisterCommand instead.
		return false, "", cmp.Or(keepOptions(settings.Load()), err)
	} else if err != nil {
		return false, "", err
	}
	type source struct{ Name, Path string }
	var sources []source
	if err := json.Unmarshal(out, &sources); err != nil {
		return false, "", fmt.Errorf("claude's list of marketplaces is not understood: %w", err)
	}
	i := slices.IndexFunc(sources, func(s source) bool { return s.Name == Name })
	if i < 0 {
		return false, "", nil
	}
	if dir := sources[i].Path; m.IsAnother(dir) {
		return false, dir, nil
	}
	if err := keepOptions(settings.Load()); err != nil {
		return false, "", err
	}
	_, err = run(ctx, strings.Fields(UnregisterCommand)[1:]...)
	return err == nil, "", err
}

// run runs one of Claude Code's commands and returns its stdout.
func run(ctx context.Context, args ...string) ([]byte, error) {
	if _, err := exec.LookPath("claude"); err != nil {
		return nil, ErrNotOnPath
	}
	ctx, cancel := context.WithTimeout(ctx, commandTimeout)
	defer cancel()
	var stdout, stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, "claude", args...)
	cmd.Stdout, cmd.Stderr, cmd.WaitDelay = &stdout, &stderr, time.Second
	if err := cmd.Run(); err != nil && !errors.Is(err, exec.ErrWaitDelay) {
		said := strings.Join(strings.Fields(stdout.String()+" "+stderr.String()), " ")
		return nil, fmt.Errorf("%s failed (%w): %s", shell.Join(cmd.Args), err, said)
	}
	return stdout.Bytes(), nil
}
