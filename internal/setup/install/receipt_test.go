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
	m := written(t)
	stale := marketplaceFolder + "/plugin/skills/old/SKILL.md"
	r := m.receipt()
	r.Plugin = append(r.Plugin, stale)
	must(t, m.save(r))
	must(t, replace(filepath.Join(m.Prefix(), stale), nil, 0o644))

	must(t, m.Write())
	if disk.Exists(filepath.Join(m.Dir, "plugin", "skills")) {
		t.Error("the old skill is left")
	}
}

func TestADamagedListRemovesNothingElse(t *testing.T) {
	for _, list := range []string{"", `{"plugin": [`, `{"manual": ["../outside"]}`} {
		m := written(t)
		outside := filepath.Join(m.Prefix(), "..", "outside")
		must(t, replace(outside, nil, 0o644))
		must(t, replace(m.receiptFile(), []byte(list), 0o644))
		_, err := m.Remove()
		must(t, err)
		if disk.Exists(m.Dir) || !disk.Exists(outside) {
			t.Errorf("with %q: the plugin is left (%v), the other file is (%v)", list, disk.Exists(m.Dir), disk.Exists(outside))
		}
	}
}

func TestNothingIsCopiedFromAnIncompleteFolder(t *testing.T) {
	from, to := written(t), Beside(filepath.Join(t.TempDir(), "prefix", "bin"))
	if err := to.CopyPrograms(from.Bin); err == nil || !strings.Contains(err.Error(), "tm-log") || disk.Exists(to.Prefix()) {
		t.Errorf("got %v", err)
	}
}

func TestPathAdviceWorksInEachShell(t *testing.T) {
	m := Beside(filepath.Join(t.TempDir(), `it's a "$pre\fix"`, "bin"))
	script(t, filepath.Join(m.Bin, "tm"), "echo found")
	for _, shell := range []string{"sh", "bash", "zsh", "fish"} {
		t.Run(shell, func(t *testing.T) {
			path, err := exec.LookPath(shell)
			if err != nil {
				t.Skip(err)
			}
			_, line, _ := strings.Cut(m.PathAdvice(path), ": ")
			cmd := exec.Command(path, "-c", line+"; tm")
			cmd.Env = []string{"PATH=/usr/bin:/bin", "HOME=" + t.TempDir()}
			if out, err := cmd.CombinedOutput(); string(out) != "found\n" {
				t.Errorf("%s: %q, %v", line, out, err)
			}
		})
	}
}

func TestAnArchiveThatIsInstalledInPlaceStays(t *testing.T) {
	m := written(t)
	elsewhere := t.TempDir()
	for _, dir := range []string{m.Bin, elsewhere} {
		must(t, replace(filepath.Join(dir, NoteName), []byte(Note), 0o644))
	}
	if Unpacked(m.Bin) || !Unpacked(elsewhere) {
		t.Errorf("the installation is an archive: %v; the archive is: %v", Unpacked(m.Bin), Unpacked(elsewhere))
	}
}
