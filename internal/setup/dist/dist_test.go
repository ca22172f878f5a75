package dist

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"

	"timemachine/internal/setup/install"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func release(t *testing.T, version string) Release {
	r := Release{Version: version, Time: time.Unix(1e9, 0), Source: "../../..", Built: t.TempDir()}
	r.Platforms = []string{"linux-arm64", "darwin-amd64"}
	for _, platform := range append(r.Platforms, "left-from-an-earlier-run") {
		must(t, os.Mkdir(filepath.Join(r.Built, platform), 0o755))
		for _, program := range install.Programs() {
			must(t, os.WriteFile(filepath.Join(r.Built, platform, program), []byte(platform), 0o600))
		}
	}
	return r
}

func run(t *testing.T, dir string, argv ...string) {
	t.Helper()
	if _, err := exec.LookPath(argv[0]); err != nil {
		t.Skip(err)
	}
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Dir = dir
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%q: %v\n%s", argv, err, out)
	}
}

func TestStockToolsReadARelease(t *testing.T) {
	dir := t.TempDir()
	for _, version := range []string{"old", "release/1.0"} {
		_, err := release(t, version).Pack(dir)
		must(t, err)
	}
	if left, _ := os.ReadDir(dir); len(left) != 3 {
		t.Errorf("the folder holds %v", left)
	}
	const folder = "time-machine-release-1.0-darwin-amd64"
	run(t, dir, "tar", "-xzf", folder+".tar.gz")
	if !install.Unpacked(filepath.Join(dir, folder)) {
		t.Error("install does not know the folder for an archive")
	}
	run(t, filepath.Join(dir, folder), "sh", "-c", "test -x tm && test -s LICENSE && test -s README.md && grep darwin-amd64 tm-record")
	for _, check := range [][]string{{"sha256sum", "-c", ChecksumsName}, {"shasum", "-a", "256", "-c", ChecksumsName}} {
		t.Run(check[0], func(t *testing.T) { run(t, dir, check...) })
	}
}

func TestTheSameProgramsGiveTheSameArchives(t *testing.T) {
	var sums [2][]byte
	for i := range sums {
		files, err := release(t, "1").Pack(t.TempDir())
		must(t, err)
		sums[i], err = os.ReadFile(files[len(files)-1])
		must(t, err)
	}
	if !bytes.Equal(sums[0], sums[1]) {
		t.Errorf("%s\n%s", sums[0], sums[1])
	}
}

func TestAMissingProgramFailsTheRelease(t *testing.T) {
	r := release(t, "1")
	must(t, os.Remove(filepath.Join(r.Built, "linux-arm64", "tm-gc")))
	if _, err := r.Pack(t.TempDir()); err == nil {
		t.Error("an incomplete archive was packed")
	}
}
