package doctor

import (
	"strings"
	"testing"

	"timemachine/internal/base/fail"
	"timemachine/internal/base/version"
	"timemachine/internal/engine/settings"
	"timemachine/internal/engine/store"
	"timemachine/internal/engine/watch"
)

func wantFindings(t *testing.T, c Check, want string) {
	t.Helper()
	var got []string
	for _, f := range c.Findings {
		if got = append(got, string(f.Status)+":"+f.Code); len(f.Hints) == 0 {
			t.Errorf("%q comes with no fix", f.Message)
		}
	}
	if strings.Join(got, " ") != want {
		t.Errorf("want %q, got %+v", want, c.Findings)
	}
}

func TestWatcher(t *testing.T) {
	s := Setup{Settings: settings.Settings{Watch: true}, Spell: func(c fail.Command) string { return c.String() }}
	st := &store.Store{Settings: s.Settings}
	if why := watch.Barred(st); why != "" {
		t.Skip(why)
	}
	for want, state := range map[string]watch.State{
		"":                       {Running: true, Version: version.String()},
		"warning:mixed_versions": {Running: true, Version: "v0.0.1"},
		"warning:watcher_scans":  {Running: true, Reason: "the watcher does not answer"},
	} {
		wantFindings(t, s.checkWatcher(st, &state), want)
	}
}

func TestReleasesCompareByNumber(t *testing.T) {
	for said, want := range map[string]bool{
		"git version 2.9.5": true, "git version 2.31.99": true, "git version 1.99": true,
		"git version 2.32.0": false, "git version 2.39.5 (Apple Git-154)": false, "git version 2.100.0-rc1": false, "git version 3.0": false,
	} {
		if Older(Release(said), quietGit) != want {
			t.Errorf("%s: older than %s is not %v", said, quietGit, want)
		}
	}
}
