package stresstest

import (
	"archive/zip"
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// testdata/format1.zip is a store as format 1 wrote it, partly packed and partly
// loose. It stands for the stores that people have: never make it again.
func TestAFormat1StoreOpensAndRestores(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.env = []string{"TM_RETENTION_DAYS=0", "TM_SESSION=s1"}
	archive, err := zip.OpenReader("testdata/format1.zip")
	p.check(err)
	defer archive.Close()
	p.check(os.CopyFS(p.Store(p.Project), archive))
	marker := filepath.Join(p.Store(p.Project), "project.json")
	text, err := os.ReadFile(marker)
	p.check(err)
	p.check(os.WriteFile(marker, bytes.Replace(text, []byte("/project"), []byte(p.Project), 1), 0o600))

	if o := p.must(p.Command("tm", "verify")); !strings.HasPrefix(o.stdout, "6 steps") {
		p.failf("verify: %v", o)
	}
	if o := p.must(p.Command("tm", "branch")); !strings.Contains(o.stdout, "other\t") {
		p.failf("branches: %v", o)
	}
	private, script, empty := node{0o600, "secret\r\n"}, node{0o755, "true\n"}, folder(0o700)
	edited := tree{"a.txt": file("two\n"), "private": private, "run.sh": script, "empty": empty}
	moved := tree{"a.txt": file("two\n"), "private": private, "src": folder(0o755), "src/run.sh": script}
	branched := tree{"a.txt": file("three\n"), "private": private, "run.sh": script, "empty": empty}
	p.write(p.Project, moved)
	p.must(p.Command("tm", "restore", "--undo", "--yes"))
	p.want("with its last restore undone", branched)
	for n, want := range []tree{
		{"a.txt": file("one\n"), "private": private, "run.sh": script, "empty": empty, "link": link("a.txt")},
		edited, moved, edited, branched, moved,
	} {
		p.must(p.Command("tm", "restore", fmt.Sprint(n), "--yes"))
		p.want(fmt.Sprint("at step ", n), want)
	}
	p.sound()
}
