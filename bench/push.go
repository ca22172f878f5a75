//go:build bench

package main

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"timemachine/bench/try"
)

// pushing edits 300 different files, which is the costly case. It counts every byte on its way to the remote.
func pushing(b *bench) {
	const edits = 300
	for _, sources := range b.among(medium) {
		dir := try.Get(os.MkdirTemp(b.work, "push"))
		t := tree{root: filepath.Join(dir, "project"), files: sources.files}
		bare, packs := filepath.Join(dir, "remote.git"), filepath.Join(dir, "sent")
		execute(exec.Command("cp", "-a", sources.root, t.root))
		try.Do(os.RemoveAll(filepath.Join(t.root, ".git")))
		var files []string
		try.Do(filepath.WalkDir(t.root, func(path string, _ fs.DirEntry, err error) error {
			if strings.HasSuffix(path, ".go") && !strings.Contains(path, "testdata") && !strings.Contains(path, "vendor") {
				files = append(files, path)
			}
			return err
		}))
		p := b.coldProject(t, false)
		git := exec.Command("sh", "-ec", `git init -q -b main; git add -Af; git -c user.name=b -c user.email=b@example.com -c gc.auto=0 commit -qm all
			git clone -q --bare . "$0"`, bare)
		git.Dir = t.root
		execute(git)
		server := filepath.Join(dir, "server")
		try.Do(os.WriteFile(server, fmt.Appendf(nil, "#!/bin/sh\ntee -a %q | git $1 %q\n", packs, bare), 0o755))
		args := []string{"push", "ext::" + server + " %s", "--yes"}
		for i := range edits {
			p.tree.edited = files[i*len(files)/edits]
			p.edit()
			args = append(args, "--allow", p.tree.edited) // Go's own tests hold keys
		}
		p.env = append(p.env, "GIT_ALLOW_PROTOCOL=ext")
		p.tm(args...)
		sent := try.Get(os.Stat(packs)).Size()
		row("Pushing 300 edits, each to another of "+t.String(), fmt.Sprintf("%d KiB", sent>>10), "limit: 2048 KiB", fmt.Sprintf("%d bytes an edit", sent/edits))
	}
}
