//go:build bench

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"time"

	"timemachine/bench/try"
)

// littered is the small tree with ignored files in it.
const littered = "littered"

func litter(root string) {
	write := func(name, text string) {
		try.Do(os.MkdirAll(filepath.Dir(filepath.Join(root, name)), 0o755))
		try.Do(os.WriteFile(filepath.Join(root, name), []byte(text), 0o644))
	}
	write(".gitignore", "node_modules/\n.env\n*.db\n*.log\n/data/\n/samples/\n")
	for _, name := range []string{".env", "dev.db", "http/server.log"} {
		write(name, name)
	}
	for dir, files := range map[string]int{"data": 200, "samples": 50_000, "node_modules/package": 1000} {
		for i := range files {
			write(fmt.Sprint(dir, "/", i), "")
		}
	}
}

func ignoredFiles(b *bench) {
	for _, t := range b.among(small) {
		with, without := b.resident(b.tree(littered)), b.resident(t)
		with.call("Bash", fields{"command": ": > .env"}, func() { try.Do(os.WriteFile(filepath.Join(with.Project, ".env"), nil, 0o644)) })
		if step := with.lastStep(); step.IgnoredTotal != 1 {
			try.Do(fmt.Errorf("a change to .env went unnoticed; the last step is %+v", step))
		}
		level("One edit beside 51,203 ignored files", "none", interleave(quick*b.rounds, with.ownEdit, without.ownEdit))
		command := func(p *project) func() time.Duration {
			return func() time.Duration { return p.call("Bash", fields{"command": "make"}, func() {}) }
		}
		level("One command beside them", "none", interleave(quick*b.rounds, command(with), command(without)))
	}
}
