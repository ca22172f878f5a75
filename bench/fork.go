//go:build bench

package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"syscall"
	"time"

	"timemachine/bench/try"
)

// forking removes no copy until all are timed, since ext4 is slow to reuse the inodes of files just deleted.
func forking(b *bench) {
	for _, t := range b.among(medium) {
		p, dir, made := b.coldProject(t, false), try.Get(os.MkdirTemp(b.work, "forks-")), 0
		p.edit()
		next := func() string {
			syscall.Sync() // so that neither side waits for the other's writes
			made++
			return filepath.Join(dir, fmt.Sprint(made))
		}
		level("Forking "+t.String(), "`cp -a`", interleave(b.rounds,
			func() time.Duration { return p.tm("fork", "0", next()).took },
			func() time.Duration { return execute(exec.Command("cp", "-a", t.root, next())).took }))
		try.Do(os.RemoveAll(dir))
	}
}
