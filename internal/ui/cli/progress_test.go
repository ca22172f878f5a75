package cli

import (
	"strings"
	"testing"
	"time"
)

func TestProgressShowsOnlyLongWorkAndLeavesNothing(t *testing.T) {
	var out strings.Builder
	clock := time.Unix(1, 0)
	p := progress{doing: "reading", to: &out, now: func() time.Time { return clock }}
	read := func(files int, each time.Duration) string {
		out.Reset()
		for done := 1; done <= files; done++ {
			clock = clock.Add(each)
			p.update(done, files)
		}
		return out.String()
	}
	if got, want := read(4, 300*time.Millisecond), eraseLine+"tm: reading files, 3 of 4 (75%)"+eraseLine; got != want {
		t.Errorf("long work shows %q, want %q", got, want)
	}
	if got := read(400, time.Millisecond); got != "" {
		t.Errorf("short work shows %q", got)
	}
}
