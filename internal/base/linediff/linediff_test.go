package linediff

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"

	"timemachine/internal/testkit/short"
)

// check applies the edits and returns how many lines they add and remove.
func check(t testing.TB, a, b [][]byte) (changed int) {
	t.Helper()
	var got [][]byte
	at := 0
	for n, e := range Edits(a, b) {
		if n > 0 && e.OldStart <= at || e.OldStart == e.OldEnd && e.NewStart == e.NewEnd {
			t.Fatalf("edit %v is empty or touches the one before", e)
		}
		got = append(got, a[at:e.OldStart]...)
		if len(got) != e.NewStart {
			t.Fatalf("edit %v lands at new line %d", e, len(got))
		}
		got = append(got, b[e.NewStart:e.NewEnd]...)
		at = e.OldEnd
		changed += e.OldEnd - e.OldStart + e.NewEnd - e.NewStart
	}
	if !slices.EqualFunc(append(got, a[at:]...), b, bytes.Equal) {
		t.Fatalf("the edits do not give the new file (%d and %d lines)", len(a), len(b))
	}
	return changed
}

func file(n int, text func(i int) int) [][]byte {
	lines := make([][]byte, n)
	for i := range lines {
		lines[i] = fmt.Appendf(nil, "line %d\n", text(i))
	}
	return lines
}

// distance is the textbook table, as a referee.
func distance(a, b [][]byte) int {
	row := make([]int, len(b)+1)
	for i := range a {
		next := make([]int, len(b)+1)
		for j := range b {
			next[j+1] = max(next[j], row[j+1])
			if bytes.Equal(a[i], b[j]) {
				next[j+1] = row[j] + 1
			}
		}
		row = next
	}
	return len(a) + len(b) - 2*row[len(b)]
}

func TestSmallFilesGetAShortestScript(t *testing.T) {
	r := rand.New(rand.NewPCG(1, 1))
	for range short.Cases(5000) {
		kinds := 1 + r.IntN(12)
		pick := func(int) int { return r.IntN(kinds) }
		a, b := file(r.IntN(30), pick), file(r.IntN(30), pick)
		if got, want := check(t, a, b), distance(a, b); got != want {
			t.Fatalf("%q to %q changes %d lines, want %d", a, b, got, want)
		}
	}
}

func TestFilesPastTheExactSearch(t *testing.T) {
	r := rand.New(rand.NewPCG(2, 2))
	for range short.Cases(25) {
		kinds := 2 << r.IntN(12)
		pick := func(int) int { return r.IntN(kinds) }
		check(t, file(r.IntN(5000), pick), file(r.IntN(5000), pick))
	}
}

type hardPair struct {
	name string
	a, b [][]byte
	most int // lines that a useful answer changes at most
}

func hardPairs() []hardPair {
	const n = 100_000
	r := rand.New(rand.NewPCG(3, 3))
	random := func(kinds int) [][]byte { return file(n, func(int) int { return r.IntN(kinds) }) }
	counting, bits, order := file(n, func(i int) int { return i }), random(2), r.Perm(n)
	var thinned [][]byte
	for part := range slices.Chunk(bits, 5000) {
		thinned = append(thinned, part[500:]...)
	}
	fenced := func() [][]byte {
		return file(n, func(i int) int {
			if i%700 == 0 {
				return -1 - i
			}
			return r.IntN(100)
		})
	}
	return []hardPair{
		{"wholly different", counting, file(n, func(i int) int { return n + i }), 2 * n},
		{"shuffled", counting, file(n, func(i int) int { return order[i] }), 2 * n},
		{"reversed", counting, file(n, func(i int) int { return n - 1 - i }), 2*n - 2},
		{"neighbours swapped", counting, file(n, func(i int) int { return i ^ 1 }), n},
		{"two distinct lines", bits, random(2), n / 2},
		{"a thousand distinct lines", random(1000), random(1000), 2 * n},
		{"blocks cut from two distinct lines", bits, thinned, 11_000},
		{"periodic", file(n, func(i int) int { return i % 2 }), file(n, func(i int) int { return i % 3 / 2 }), n / 2},
		{"halves swapped", file(n, func(i int) int { return 2 * i / n }), file(n, func(i int) int { return 1 - 2*i/n }), 2 * n},
		{"noise between anchors", fenced(), fenced(), 2 * n},
		{"short against long", bits[7:10], random(2), n},
	}
}

func TestHardPairs(t *testing.T) {
	for _, p := range hardPairs() {
		if got := check(t, p.a, p.b); got > p.most {
			t.Errorf("%s: %d lines changed, want at most %d", p.name, got, p.most)
		}
	}
}

// The bound rests on how often myers.Diff looks at its context.
func TestAnAbandonedSearchStaysSmall(t *testing.T) {
	a, b := make([]line, 20_000), slices.Repeat([]line{{text: 1}}, 20_000)
	var start, end runtime.MemStats
	runtime.ReadMemStats(&start)
	_, ok := new(matcher).shortest(a, b, exactDistance)
	runtime.ReadMemStats(&end)
	if used := end.TotalAlloc - start.TotalAlloc; ok || used > 16<<20 {
		t.Errorf("finished: %v, allocated %d bytes", ok, used)
	}
}

func TestUnified(t *testing.T) {
	long := strings.Repeat("x", 1<<17) + "\n"
	const noNewline = "\\ No newline at end of file\n"
	for _, c := range []struct {
		name, before, after string
		context             int
		want                string
	}{
		{"equal", "a\n", "a\n", 3, ""},
		{"new", "", "a\nb\n", 3, "@@ -0,0 +1,2 @@\n+a\n+b\n"},
		{"emptied", "a\n", "", 3, "@@ -1 +0,0 @@\n-a\n"},
		{"line ending", "a\r\n", "a\n", 3, "@@ -1 +1 @@\n-a\r\n+a\n"},
		{"final newline", "a", "a\n", 3, "@@ -1 +1 @@\n-a\n" + noNewline + "+a\n"},
		{"unfinished context", "a\nz", "b\nz", 3, "@@ -1,2 +1,2 @@\n-a\n+b\n z\n" + noNewline},
		{"no context", "a\nb\nc\n", "a\nb\nx\nc\n", 0, "@@ -2,0 +3 @@\n+x\n"},
		{"long line", long, "", 3, "@@ -1 +0,0 @@\n-" + long},
		{"hunks that touch", "a\n1\n2\nb\n", "1\n2\n", 1, "@@ -1,4 +1,2 @@\n-a\n 1\n 2\n-b\n"},
		{"hunks apart", "a\n1\n2\n3\nb\n", "1\n2\n3\n", 1, "@@ -1,2 +1 @@\n-a\n 1\n@@ -4,2 +3 @@\n 3\n-b\n"},
		{"a block stays whole", "p\n\nq\nr\n", "p\nx\n\ny\n\nq\n", 0, "@@ -1,0 +2,3 @@\n+x\n+\n+y\n@@ -4 +6,0 @@\n-r\n"},
	} {
		var got strings.Builder
		if err := Unified(&got, []byte(c.before), []byte(c.after), c.context); err != nil || got.String() != c.want {
			t.Errorf("%s: got %.200q, %v; want %.200q", c.name, got.String(), err, c.want)
		}
	}
}

func TestCount(t *testing.T) {
	if added, removed := Count([]byte("a\nb\nc"), []byte("a\nx\ny\nc")); added != 2 || removed != 1 {
		t.Errorf("got +%d -%d, want +2 -1", added, removed)
	}
}

func TestIsBinary(t *testing.T) {
	late := strings.Repeat("a", SniffLength) + "\x00"
	for text, want := range map[string]bool{"": false, "caf\xe9\r\n": false, "a\x00": true, late: false, late[1:]: true} {
		if IsBinary([]byte(text)) != want {
			t.Errorf("IsBinary(%.20q) is not %v", text, want)
		}
	}
}

func BenchmarkEdits(b *testing.B) {
	pairs := hardPairs()
	for _, p := range append([]hardPair{{name: "baseline, equal", a: pairs[0].a, b: pairs[0].a}}, pairs...) {
		b.Run(p.name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				Edits(p.a, p.b)
			}
		})
	}
}
