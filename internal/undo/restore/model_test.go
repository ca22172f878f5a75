package restore

import (
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"testing"
	"time"

	"timemachine/internal/engine/snapshot"
	"timemachine/internal/session/timeline"
	"timemachine/internal/testkit/short"
)

// mutate makes one random change among few names, so that they often collide.
func (p *project) mutate(r *rand.Rand, rules bool) {
	pick := func() (path string) {
		for range 1 + r.IntN(3) {
			path = snapshot.Join(path, []string{"a", "b", "c"}[r.IntN(3)])
		}
		return path
	}
	path := pick()
	switch r.IntN(9) {
	case 0:
		p.clear(path)
	case 1:
		p.put(path, "/")
	case 2:
		p.put(path, fmt.Sprint("->nowhere", r.Int()))
	case 3:
		if n, ok := p.state()[path]; ok && n.mode&fs.ModeSymlink == 0 {
			p.check(os.Chmod(p.path(path), []fs.FileMode{0o700, 0o755, 0o775}[r.IntN(3)]))
		}
	case 4:
		_ = os.Rename(p.path(path), p.path(pick())) // most pairs cannot be renamed
	case 5:
		if rules {
			p.put(".gitignore", []string{"", "a\n", "b/\n", "/c\n", "c\n!/c\n", "a/b\n"}[r.IntN(6)])
		}
	default:
		p.put(path, fmt.Sprint(r.Int()))
	}
}

// Random histories: a restore is exact, happens once, loses no byte, and is taken back exactly.
func TestRandomHistories(t *testing.T) {
	for seed := range short.Cases[uint64](12) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			p, r, rules := newProject(t), rand.New(rand.NewPCG(seed, 1)), seed%3 > 0
			var steps []*timeline.Step
			var states []map[string]node
			restored := 0
			for range 8 {
				for range 5 {
					p.mutate(r, rules)
				}
				steps, states = append(steps, p.snap()), append(states, p.state())
				p.mutate(r, rules)
				i := r.IntN(len(steps))
				if p.checkRestore(steps[i], states[i], rules, r.IntN(2) == 0) {
					restored++
				}
			}
			if restored < 3 {
				t.Errorf("only %d restores changed anything", restored)
			}
		})
	}
}

func (p *project) checkRestore(step *timeline.Step, then map[string]node, rules, undo bool) (changed bool) {
	before := p.state()
	result, err := p.restore(step)
	if _, blocked := errors.AsType[*BlockedError](err); blocked && rules {
		p.want("refused", before)
		return false
	}
	p.check(err)
	after := p.state()
	if !rules {
		p.want("restored", then)
	}
	p.check(p.load(step).Walk(nil, func(path string, _ snapshot.File) error {
		if after[path] != then[path] {
			return fmt.Errorf("%q is %v, want %v", path, after[path], then[path])
		}
		return nil
	}))
	for path, n := range before {
		if !n.mode.IsDir() && after[path] != n && !p.safe(n.content) {
			p.Fatalf("%q is gone and not in the store", path)
		}
	}
	again, err := p.restore(step)
	if p.check(err); again.Recorded {
		p.Fatalf("the same restore again changed %+v and %+v", again.Files, again.Folders)
	}
	if undo && result.Recorded {
		p.undo()
		p.want("undone", before)
		p.undo()
		p.want("redone", after)
	}
	return result.Recorded
}

// The cost of restoring one file, beside that of the scan that any safety snapshot needs.
func BenchmarkOneFile(b *testing.B) {
	p := newProject(b)
	for i := range 5000 {
		p.put(fmt.Sprintf("%d/%d", i/100, i), fmt.Sprint(i))
	}
	first := p.snap()
	p.put("0/0", "edited")
	_, err := p.restore(first)
	p.check(err)
	b.Run("checkpoint", func(b *testing.B) {
		for b.Loop() {
			p.snap()
		}
	})
	b.Run("undo", func(b *testing.B) {
		for b.Loop() {
			p.check(os.Chtimes(p.path("0/0"), time.Unix(1, 0), time.Unix(1, 0)))
			_, err := Undo(b.Context(), p.Options)
			p.check(err)
		}
	})
}
