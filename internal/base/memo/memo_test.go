package memo

import (
	"math/rand/v2"
	"testing"
)

func TestACacheHoldsTheLatestValuesThatFit(t *testing.T) {
	const maxEntries, maxBytes = 8, 100
	random, c := rand.New(rand.NewPCG(1, 2)), New[int, int](maxEntries, maxBytes)
	var sizes []int
	for key := range 300 {
		sizes = append(sizes, random.IntN(30)+maxBytes*(random.IntN(20)/19))
		c.Add(key, -key, sizes[key])
		c.Add(key, 1, sizes[key]) // changes nothing
		entries, bytes := 0, 0
		for old := key; old >= 0; old-- {
			want := sizes[old] <= maxBytes
			if want {
				entries, bytes = entries+1, bytes+sizes[old]
				want = entries <= maxEntries && bytes <= maxBytes
			}
			if value, ok := c.Get(old); ok != want || ok && value != -old {
				t.Fatalf("after %d, Get(%d) = %d, %v; held should be %v", key, old, value, ok, want)
			}
		}
	}
}
