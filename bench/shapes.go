//go:build bench

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"time"

	"timemachine/bench/try"
)

// Three trees of the same small files. Each file of the linked one has a second name outside it.
const (
	ordinary = "ordinary"
	flat     = "flat"
	linked   = "linked"

	shapeFiles = 30_000
)

func shapedName(shape string, i int) string {
	if shape == flat {
		return fmt.Sprintf("files/file%05d.txt", i)
	}
	return fmt.Sprintf("dir%02d/sub%02d/file%05d.txt", i/1000, i/50%20, i)
}

func plantShape(t tree) {
	links := t.root + ".links"
	if t.name == linked {
		try.Do(os.RemoveAll(links))
		try.Do(os.Mkdir(links, 0o755))
	}
	for i := range shapeFiles {
		path := filepath.Join(t.root, shapedName(t.name, i))
		try.Do(os.MkdirAll(filepath.Dir(path), 0o755))
		try.Do(os.WriteFile(path, fmt.Appendln(nil, "file", i), 0o644))
		if t.name == linked {
			try.Do(os.Link(path, filepath.Join(links, filepath.Base(path))))
		}
	}
}

func shapes(b *bench) {
	var projects []*project
	for _, name := range []string{ordinary, flat, linked} {
		projects = append(projects, b.resident(b.tree(name)))
	}
	compare := func(measure string, side func(*project) func() time.Duration) {
		check := mustBeResident(projects...)
		times := interleave(3*b.rounds, side(projects[0]), side(projects[1]), side(projects[2]))
		check()
		level(fmt.Sprint(measure, ", one folder of ", projects[1].tree), "an ordinary tree", []float64{times[1], times[0]})
		level(fmt.Sprint(measure, ", ", projects[2].tree, " with hard links"), "an ordinary tree", []float64{times[2], times[0]})
	}
	compare("One edit, resident recorder", func(p *project) func() time.Duration { return p.connected(p.edit) })
	compare("One command, thin client", func(p *project) func() time.Duration { return p.command })
	for _, p := range projects {
		p.Close()
	}
}
