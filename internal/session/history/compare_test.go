package history

import (
	"math/rand/v2"
	"testing"

	"timemachine/internal/git/object"
	"timemachine/internal/session/timeline"
)

func side(session string, path []timeline.Step) *Side {
	return &Side{Point{Session: &timeline.Session{ID: session}}, path, nil}
}

func TestBranchesForkAtTheirLatestCommonAncestor(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	steps := []timeline.Step{{}}
	for n := 1; n < 40; n++ {
		steps = append(steps, timeline.Step{N: n, Parent: new(max(0, n-1-random.IntN(4)))})
	}
	for x := range steps {
		for y := range steps {
			want, other := x, y
			for want != other {
				want, other = *steps[max(want, other)].Parent, min(want, other)
			}
			a, b := side("s", Lineage(steps, x)), side("s", Lineage(steps, y))
			if i, j := Parting(a, b); a.Path[i].N != want || b.Path[j].N != want {
				t.Fatalf("%d and %d fork at %d and %d, want %d", x, y, a.Path[i].N, b.Path[j].N, want)
			}
		}
	}
}

func TestSessionsForkWhereTheyReachedTheSameFiles(t *testing.T) {
	// A letter is a snapshot, and a dash a step that has none.
	path := func(letters string) (steps []timeline.Step) {
		for _, letter := range []byte(letters) {
			steps = append(steps, timeline.Step{Snapshot: object.ID{letter - '-'}})
		}
		return steps
	}
	for _, c := range []struct {
		a, b string
		i, j int
	}{{"abc", "bd", 1, 0}, {"abbb", "bbc", 1, 0}, {"abab", "bc", 3, 0}, {"a-", "b-", -1, -1}, {"abx", "aby", 1, 1}} {
		a, b := side("1", path(c.a)), side("2", path(c.b))
		if i, j := Parting(a, b); i != c.i || j != c.j {
			t.Errorf("%s and %s fork at %d, %d; want %d, %d", c.a, c.b, i, j, c.i, c.j)
		}
		if j, i := Parting(b, a); i != c.i || j != c.j {
			t.Errorf("%s and %s fork elsewhere when swapped", c.a, c.b)
		}
	}
}
