package report

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"timemachine/internal/base/linediff"
	"timemachine/internal/session/mask"
)

func plainPair(before, after string) mask.Pair {
	var known mask.Known
	return mask.Pair{Old: known.NewVersion("a", mask.Ordinary, []byte(before)), New: known.NewVersion("a", mask.Ordinary, []byte(after))}
}

func TestHunksAreThoseOfTmDiff(t *testing.T) {
	text := rapid.Map(rapid.SliceOfN(rapid.SampledFrom([]string{"a\n", "b\n", "c\n", "\n", "d"}), 0, 60), func(lines []string) string { return strings.Join(lines, "") })
	rapid.Check(t, func(t *rapid.T) {
		before, after := text.Draw(t, "before"), text.Draw(t, "after")
		var want strings.Builder
		if err := linediff.Unified(&want, []byte(before), []byte(after), contextLines); err != nil {
			t.Fatal(err)
		}
		p := plainPair(before, after)
		whole := unified(p, maxHunksBytes)
		if got := strings.ReplaceAll(whole.Hunks, ",1 ", " "); got != want.String() || whole.Cut {
			t.Fatalf("got\n%swant\n%s", got, &want)
		}
		room := rapid.IntRange(0, 200).Draw(t, "room")
		part := unified(p, room)
		if len(part.Hunks) > room || part.Cut != (part.Hunks != whole.Hunks) || part.Added != whole.Added || part.Removed != whole.Removed {
			t.Fatalf("in %d bytes: %+v", room, part)
		}
	})
}

func TestLineEndsShowOnlyWhenTheyChange(t *testing.T) {
	for _, c := range [][3]string{
		{"a\r\n", "b\r\n", "-a\n+b\n"},
		{"a\r\n", "a\n", "-a\\r\n+a\n"},
		{"a\r\nb\r\n", "a\r\nb\n", " a\\r\n-b\\r\n+b\n"},
	} {
		if got := unified(plainPair(c[0], c[1]), 100).Hunks; !strings.HasSuffix(got, "@@\n"+c[2]) {
			t.Errorf("%q to %q: %q", c[0], c[1], got)
		}
	}
}
