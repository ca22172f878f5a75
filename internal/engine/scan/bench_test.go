package scan

import (
	"context"
	"fmt"
	"testing"

	"timemachine/internal/base/parallel"

	"golang.org/x/sys/unix"
)

// BenchmarkScan times 100,000 files, cache load and save included, beside the
// least that any scan must do: one fstatat a file, with the names already known.
func BenchmarkScan(b *testing.B) {
	const folders, filesEach = 5000, 20
	p := newProject(b)
	p.git("init", "-q")
	p.write(".gitignore", "*.log\nbuild/")
	var dirs, names []string
	for i := range filesEach {
		names = append(names, fmt.Sprintf("source_%d.go", i))
	}
	for i := range folders {
		dir := fmt.Sprintf("module%d/package%d", i/50, i%50)
		dirs = append(dirs, p.path(dir))
		for _, name := range names {
			p.write(dir+"/"+name, dir+name)
		}
	}
	p.settle()
	run := func(name string, step func()) {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				step()
			}
		})
	}
	run("fstatat", func() {
		must(b, parallel.Each(b.Context(), dirs, func(_ context.Context, dir string) error {
			fd, err := openAt(unix.AT_FDCWD, dir, unix.O_DIRECTORY)
			var st unix.Stat_t
			for i := 0; i < len(names) && err == nil; i++ {
				err = statAt(fd, names[i], &st)
			}
			_ = unix.Close(fd)
			return err
		}))
	})
	run("unchanged", func() { p.take() })
	kept := Load(p.db, p.cache)
	run("index-in-memory", func() {
		_, err := kept.Take(b.Context(), p.Options)
		must(b, err)
	})
	edits := 0
	run("one-edit", func() {
		edits++
		p.write("module7/package7/source_7.go", fmt.Sprint(edits))
		p.take()
	})
	p.Thorough = true
	run("thorough", func() { p.take() })
	run("no-cache", func() { p.takeCold() })
}
