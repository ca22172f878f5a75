//go:build bench

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"timemachine/bench/try"
)

func manyEdits(b *bench) {
	const edits, fileSize = 300, 100_000
	for _, sources := range b.among(small) {
		root := try.Get(os.MkdirTemp(b.work, "edits"))
		t := tree{root: root, edited: filepath.Join(root, "server.go")}
		text := try.Get(os.ReadFile(filepath.Join(sources.root, "http/server.go")))[:fileSize]
		try.Do(os.WriteFile(t.edited, text, 0o644))
		p, lines := b.coldProject(t, false), strings.Split(string(text), "\n")
		for i := range edits {
			at := i * 997 % len(lines)
			old := lines[at]
			lines[at] += fmt.Sprint(" // edit ", i)
			p.call("Edit", fields{"file_path": t.edited, "old_string": old, "new_string": lines[at]}, func() {
				try.Do(os.WriteFile(t.edited, []byte(strings.Join(lines, "\n")), 0o644))
			})
		}
		before := size(p.Store(root))
		p.tm("gc")
		p.tm("verify")
		after := size(p.Store(root))
		row("300 one-line edits to a 100 KB file, after `tm gc`", fmt.Sprintf("%d KiB", after>>10), "before: "+mb(before),
			fmt.Sprintf("%d bytes an edit", after/edits))
	}
}

// fullStore fills each session with copies of a real step of its own.
func fullStore(b *bench) {
	const sessions, steps = 100, 50_000
	for _, t := range b.among(small) {
		full := b.coldProject(t, false)
		for i := range sessions {
			full.session = fmt.Sprint("earlier-", i)
			full.lengthen(steps / sessions)
		}
		full.session = "latest"
		fresh := b.coldProject(t, false)
		level("One edit in a store of 100 sessions and 50,000 steps", "a new store", interleave(3*b.rounds,
			full.ownEdit, fresh.ownEdit))
	}
}
