package report

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"timemachine/internal/linediff"
)

func plainVersion(text string) *version { return newVersion([]byte(text), ordinary, &secrets{}) }

func TestHunksAreThoseOfTmDiff(t *testing.T) {
	text := rapid.Map(rapid.SliceOfN(rapid.SampledFrom([]string{"a\n", "b\n", "c\n", "\n", "d"}), 0, 60), func(lines []string) string { return strings.Join(lines, "") })
	rapid.Check(t, func(t *rapid.T) {
		before, after := text.Draw(t, "before"), text.Draw(t, "after")
		var want strings.Builder
		if err := linediff.Unified(&want, []byte(before), []byte(after), contextLines); err != nil {
			t.Fatal(err)
		}
		p := pair{plainVersion(before), plainVersion(after)}
		whole := p.diff(p.edits(), contextLines, maxHunksBytes)
		if got := strings.ReplaceAll(whole.Hunks, ",1 ", " "); got != want.String() || whole.Cut {
			t.Fatalf("got\n%swant\n%s", got, &want)
		}
		room := rapid.IntRange(0, 200).Draw(t, "room")
		part := p.diff(p.edits(), contextLines, room)
		if len(part.Hunks) > room || part.Cut != (part.Hunks != whole.Hunks) || part.Added != whole.Added || part.Removed != whole.Removed {
			t.Fatalf("in %d bytes: %+v", room, part)
		}
	})
}

func TestLineEndsShowOnlyWhenTheyChange(t *testing.T) {
	for _, c := range [][3]string{
		{"a\r\n", "b\r\n", "-a\n+b\n"},
		{"a\r\n", "a\n", "-a\\r\n+a\n"},
		{"a\r\nb\r\n", "a\r\nb\n", "-b\\r\n+b\n"},
	} {
		p := pair{plainVersion(c[0]), plainVersion(c[1])}
		if got := p.diff(p.edits(), 0, 100).Hunks; !strings.HasSuffix(got, "@@\n"+c[2]) {
			t.Errorf("%q to %q: %q", c[0], c[1], got)
		}
	}
}

func TestExcerptIsTheEditAtTheLine(t *testing.T) {
	p := pair{plainVersion("a\nb\nc\nd\ne\nf\n"), plainVersion("A\nb\nd\ne\nF\n")}
	for line, want := range map[int]string{1: "-a\n+A\n b\n", 3: " b\n-c\n d\n e\n", 5: " d\n e\n-f\n+F\n"} {
		if got := p.excerpt(line); !strings.HasSuffix(got, "@@\n"+want) {
			t.Errorf("line %d: %q", line, got)
		}
	}
}
