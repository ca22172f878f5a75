//go:build bench

package main

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"timemachine/bench/try"
)

// quick multiplies the rounds of what takes only milliseconds.
const quick = 9

func editScanned(b *bench) {
	for _, t := range b.among(medium, large) {
		faster(fmt.Sprint("One edit, no resident recorder, ", t), interleave(b.rounds, b.project(t, false).ownEdit, b.warmRecipe(t).edit))
	}
}

func firstSnapshot(b *bench) {
	for _, t := range b.among(medium) {
		var p *project
		ours := func() time.Duration {
			p = b.coldProject(t, false)
			took := p.hook("PreToolUse", fields{"tool_name": "Bash", "tool_use_id": "first"})
			if p.lastStep().Snapshot.IsZero() {
				try.Do(fmt.Errorf("the first call in %s took no snapshot", t.root))
			}
			return took
		}
		recipe := func() time.Duration { return b.coldRecipe(t).first() }
		faster(fmt.Sprint("First snapshot, ", t), interleave(max(1, b.rounds/3), ours, recipe))
		stored, files := size(p.Store(t.root)), size(t.root)
		row("Its size", mb(stored), "the files: "+mb(files), fmt.Sprintf("%d%%", 100*stored/files))
	}
}

func size(root string) (total int64) {
	walk(root, func(_ string, entry fs.DirEntry) {
		if !entry.IsDir() {
			total += try.Get(entry.Info()).Size()
		}
	})
	return total
}

func walk(root string, visit func(path string, entry fs.DirEntry)) {
	try.Do(filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if entry.Name() == ".git" {
			return fs.SkipDir
		}
		visit(path, entry)
		return nil
	}))
}

func laterBaseline(b *bench) {
	for _, t := range b.among(medium) {
		p := b.project(t, false)
		time.Sleep(100 * time.Millisecond) // the last edit becomes old enough to trust
		p.look()
		p.session = "later"
		measure := fmt.Sprint("A later session's baseline, ", t)
		if read, err := filesRead(t.root, p.look); err != nil {
			row(measure, err.Error(), "", "")
		} else {
			row(measure, "", "", fmt.Sprintf("%d files read", read))
		}
	}
}

func readOnlyCall(b *bench) {
	for _, t := range b.among(medium) {
		empty := filepath.Join(b.work, "empty")
		try.Do(os.WriteFile(empty+".go", []byte("package main\n\nfunc main() {}\n"), 0o644))
		execute(exec.Command("go", "build", "-ldflags=-s -w", "-o", empty, empty+".go"))
		p := b.resident(t)
		start := func() time.Duration { return execute(exec.Command(empty)).took }
		check := mustBeResident(p)
		times := interleave(2*quick*b.rounds, p.connected(p.read), start, p.read)
		check()
		level("A Read, Grep or Glob, resident recorder", "an empty Go program", times)
		level("A Read, Grep or Glob, thin client", "an empty Go program", []float64{times[2], times[1]})
	}
}

func longSession(b *bench) {
	for _, t := range b.among(small) {
		long, short := b.sessionOf(t, 20_000), b.sessionOf(t, 100)
		compare := func(measure string, rounds int, side func(*project) time.Duration) {
			level(measure+" at step 20,000", "step 100", interleave(rounds,
				func() time.Duration { return side(long) }, func() time.Duration { return side(short) }))
		}
		compare("`tm status --line`", quick*b.rounds, func(p *project) time.Duration { return p.tm("status", "--line").took })
		compare("`tm log`", quick*b.rounds, func(p *project) time.Duration { return p.tm("log", "--format", "tree").took })
		for _, verb := range []string{"show", "diff"} {
			compare("`tm "+verb+" N`", b.rounds, func(p *project) time.Duration { return p.tm(verb, strconv.Itoa(p.lastStep().N-5)).took })
		}
		compare("One edit", 2*b.rounds, (*project).ownEdit)
	}
}

// sessionOf is a session of so many steps that ends with real edits.
func (b *bench) sessionOf(t tree, steps int) *project {
	const realEdits = 40
	p := b.coldProject(t, false)
	p.lengthen(steps - realEdits + 1)
	for range realEdits {
		p.edit()
	}
	return p
}

func restoreOne(b *bench) {
	for _, t := range b.among(large) {
		p := b.project(t, false)
		restore := func() time.Duration {
			want := try.Get(os.ReadFile(t.edited))
			p.edit()
			took := p.tm("restore", fmt.Sprintf("%d^", p.lastStep().N), "--yes").took
			if !slices.Equal(try.Get(os.ReadFile(t.edited)), want) {
				try.Do(fmt.Errorf("the restore did not bring %s back", t.edited))
			}
			return took
		}
		times := interleave(b.rounds, restore, func() time.Duration { return p.tm("snap").took })
		row(fmt.Sprint("Restoring one file, ", t), ms(times[0]), "one scan (`tm snap`): "+ms(times[1]),
			fmt.Sprintf("%+.0f ms", times[0]-times[1]))
	}
}

func commandMemory(b *bench) {
	for _, t := range b.among(large) {
		p := b.coldProject(t, false)
		p.tm("snap")
		p.edit()
		for _, args := range [][]string{{"log"}, {"status"}, {"ls", "0"}, {"diff", "0", "now"}, {"restore", "0", "--yes"}} {
			p.tm(args...)
		}
		row(fmt.Sprint("Any command's memory, ", t), mb(p.peak), "", "")
	}
}
