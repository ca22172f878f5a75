package linediff

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
)

func TestMerge(t *testing.T) {
	for _, c := range []struct {
		name, base, ours, theirs, want string
		conflicts                      []Range
	}{
		{"apart", "a\nb\nc\n", "A\nb\nc\n", "a\nb\nC\n", "A\nb\nC\n", nil},
		{"the same change", "a\nb\n", "a\nB\n", "a\nB\n", "a\nB\n", nil},
		{"line endings", "\ufeffa\r\nb\r\nc", "\ufeffA\r\nb\r\nc", "\ufeffa\r\nb\r\nC", "\ufeffA\r\nb\r\nC", nil},
		{"touching", "a\nb\n", "A\nb\n", "a\nB\n", "", []Range{{1, 2}}},
		{"numbered as ours", "a\nb\nc\n", "x\ny\na\nb\nC\n", "a\nb\nK\n", "", []Range{{5, 5}}},
		{"emptied", "a\n", "", "b\n", "", []Range{{1, 1}}},
	} {
		got, conflicts := Merge([]byte(c.base), []byte(c.ours), []byte(c.theirs))
		if string(got) != c.want || !slices.Equal(conflicts, c.conflicts) {
			t.Errorf("%s: got %q %v, want %q %v", c.name, got, conflicts, c.want, c.conflicts)
		}
	}
}

// randomEdit never repeats a line, so that there is one shortest diff and git must agree.
func randomEdit(r *rand.Rand, lines, odds int) []byte {
	var text []byte
	for i := range lines {
		roll := r.IntN(odds)
		if roll == 0 || roll == 1 {
			text = fmt.Appendf(text, "new %d %d\n", i, r.IntN(2))
		}
		if roll != 1 && roll != 2 {
			text = fmt.Appendf(text, "line %d\n", i)
		}
	}
	if r.IntN(odds) == 0 {
		return bytes.TrimSuffix(text, []byte("\n"))
	}
	return text
}

func TestAgreesWithGit(t *testing.T) {
	dir, r, clean := t.TempDir(), rand.New(rand.NewPCG(1, 1)), 0
	const rounds = 400
	for range rounds {
		n := r.IntN(16)
		texts := map[string][]byte{"base": randomEdit(r, n, 1<<30), "ours": randomEdit(r, n, 14), "theirs": randomEdit(r, n, 14)}
		for name, text := range texts {
			if err := os.WriteFile(filepath.Join(dir, name), text, 0o600); err != nil {
				t.Fatal(err)
			}
		}
		git := exec.CommandContext(t.Context(), "git", "merge-file", "-p", "ours", "base", "theirs")
		git.Dir, git.Env = dir, []string{"HOME=" + dir, "GIT_CONFIG_NOSYSTEM=1"}
		want, err := git.Output()
		got, conflicts := Merge(texts["base"], texts["ours"], texts["theirs"])
		if (err != nil) != (len(conflicts) > 0) || err == nil && !bytes.Equal(got, want) {
			t.Fatalf("%q\ngot %q %v\ngit %q %v", texts, got, conflicts, want, err)
		}
		if err == nil {
			clean++
		}
	}
	if clean < rounds/5 || clean > rounds*4/5 {
		t.Errorf("%d of %d merges were clean, so one outcome is hardly tested", clean, rounds)
	}
}
