package install

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"timemachine/internal/base/disk"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestAnUpgradeDropsWhatTheOlderOneWrote(t *testing.T) {
	in := written(t)
	stale := shareFolder + "/plugin/skills/old/SKILL.md"
	r := in.receipt()
	r.Plugin = append(r.Plugin, stale)
	must(t, in.save(r))
	must(t, replace(filepath.Join(in.Prefix(), stale), nil, 0o644))

	must(t, in.WritePlugin([]byte(Signature), in.PluginFile))
	if disk.Exists(filepath.Join(in.Dir, "plugin", "skills")) {
		t.Error("the old skill is left")
	}
}

func TestADamagedListRemovesNothingElse(t *testing.T) {
	for _, list := range []string{"", `{"plugin": [`, `{"manual": ["../outside"]}`} {
		in := written(t)
		outside := filepath.Join(in.Prefix(), "..", "outside")
		must(t, replace(outside, nil, 0o644))
		must(t, replace(in.receiptFile(), []byte(list), 0o644))
		_, err := in.Remove()
		must(t, err)
		if disk.Exists(in.Dir) || !disk.Exists(outside) {
			t.Errorf("with %q: the plugin is left (%v), the other file is (%v)", list, disk.Exists(in.Dir), disk.Exists(outside))
		}
	}
}

func TestNothingIsCopiedFromAnIncompleteFolder(t *testing.T) {
	from, to := written(t), Beside(filepath.Join(t.TempDir(), "prefix", "bin"))
	if err := to.CopyPrograms(from.Bin); err == nil || !strings.Contains(err.Error(), "tm-hook") || disk.Exists(to.Prefix()) {
		t.Errorf("got %v", err)
	}
}

func TestPathAdviceWorksInEachShell(t *testing.T) {
	in := Beside(filepath.Join(t.TempDir(), `it's a "$pre\fix"`, "bin"))
	script(t, filepath.Join(in.Bin, "tm"), "echo found")
	for _, shell := range []string{"sh", "bash", "zsh", "fish"} {
		t.Run(shell, func(t *testing.T) {
			path, err := exec.LookPath(shell)
			if err != nil {
				t.Skip(err)
			}
			_, line, _ := strings.Cut(in.PathAdvice(path), ": ")
			cmd := exec.Command(path, "-c", line+"; tm")
			cmd.Env = []string{"PATH=/usr/bin:/bin", "HOME=" + t.TempDir()}
			if out, err := cmd.CombinedOutput(); string(out) != "found\n" {
				t.Errorf("%s: %q, %v", line, out, err)
			}
		})
	}
}

func TestAnArchiveThatIsInstalledInPlaceStays(t *testing.T) {
	in := written(t)
	elsewhere := t.TempDir()
	for _, dir := range []string{in.Bin, elsewhere} {
		must(t, replace(filepath.Join(dir, NoteName), []byte(Note), 0o644))
	}
	if Unpacked(in.Bin) || !Unpacked(elsewhere) {
		t.Errorf("the installation is an archive: %v; the archive is: %v", Unpacked(in.Bin), Unpacked(elsewhere))
	}
}

func script(t *testing.T, file, body string) {
	t.Helper()
	if err := replace(file, []byte("#!/bin/sh\n"+body+"\n"), 0o755); err != nil {
		t.Fatal(err)
	}
}

// written is an installation under a prefix that a shell would misread.
func written(t *testing.T) Installation {
	t.Helper()
	in := Beside(filepath.Join(t.TempDir(), `it's a "$prefix"`, "bin"))
	script(t, filepath.Join(in.Bin, "tm"), `echo tm "$@"`)
	script(t, filepath.Join(in.Bin, "tm-record"), "cat")
	for range 2 {
		if err := in.WritePlugin([]byte(Signature), in.PluginFile); err != nil {
			t.Fatal(err)
		}
	}
	return in
}

func TestOnPath(t *testing.T) {
	in, other := written(t), t.TempDir()
	script(t, filepath.Join(other, "tm"), "")
	for _, c := range []struct {
		path, found string
		ours        bool
	}{
		{t.TempDir(), "", false},
		{other + ":" + in.Bin, filepath.Join(other, "tm"), false},
		{in.Bin + ":" + other, filepath.Join(in.Bin, "tm"), true},
	} {
		t.Setenv("PATH", c.path)
		if found, ours := in.OnPath(); found != c.found || ours != c.ours {
			t.Errorf("PATH=%s: %q, %v", c.path, found, ours)
		}
	}
}
