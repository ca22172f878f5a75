package term

import (
	"strings"
	"testing"
	"time"
	"unicode"
	"unicode/utf8"

	"pgregory.net/rapid"
)

func TestKnownAnswers(t *testing.T) {
	for _, c := range [][2]string{
		{Escape("日本\\é\ufffd"), "日本\\é\ufffd"},
		{Escape("\x1b[2Ja\n\t\r\x7f\xff\u009b\u202e"), `\x1b[2Ja\n\t\r\x7f\xff\u009b\u202e`},
		{EscapeText("a\tb\r\n"), "a\tb\\r\n"},
		{Fit("abcde", 5), "abcde"},
		{Fit("abcdef", 5), "abcd…"},
		{Fit("日本語", 6), "日本語"},
		{Fit("日本語", 4), "日…"},
		{Fit("e\u0301e\u0301e\u0301", 2), "e\u0301…"},
		{Fit("a", 0), ""},
		{FitPath("src/api/user.go", 9), "…/user.go"},
		{FitPath("a/日本語", 6), "…本語"},
		{Count(1, "file"), "1 file"},
		{Count(0, "day"), "0 days"},
		{Count(2, "branch"), "2 branches"},
		{Count(2, "entry"), "2 entries"},
		{Ago(time.Now().Add(time.Hour)), "just now"},
		{Ago(time.Now().Add(-90 * time.Minute)), "1 hour ago"},
		{Ago(time.Now().Add(-50 * time.Hour)), "2 days ago"},
		{Palette{}.Red("x"), "x"},
		{NewPalette(true).Red("x"), "\x1b[31mx\x1b[0m"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}

func TestAnyTextEscapesAndFits(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := Escape(rapid.String().Draw(t, "text") + string(rapid.SliceOf(rapid.Byte()).Draw(t, "bytes")))
		unsafe := func(r rune) bool { return unicode.In(r, unicode.Cc, unicode.Bidi_Control) }
		if !utf8.ValidString(s) || strings.ContainsFunc(s, unsafe) {
			t.Fatalf("%q is not safe", s)
		}
		width := rapid.IntRange(1, 20).Draw(t, "width")
		for _, cut := range []string{Fit(s, width), FitPath(s, width)} {
			if Width(cut) > width || Width(s) <= width && cut != s {
				t.Fatalf("%q became %q for %d cells", s, cut, width)
			}
		}
	})
}

func TestWrapBreaksAtAMarkThenAWordThenAnywhere(t *testing.T) {
	for _, c := range []struct{ text, mark, want string }{
		{"one two three four", "", "one two |three four"},
		{"run: tm gc --all", ": ", "run: |tm gc |--all"},
		{"a · b c · d e", " · ", "a · b c · |d e"},
		{"    abcdefghij", "", "    abcdef|ghij"},
		{"日本語日本語", "", "日本語日本|語"},
		{"", "", ""},
	} {
		if got := strings.Join(Wrap(c.text, 10, c.mark), "|"); got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}

func TestWrapFitsAndLosesNothing(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := rapid.StringOf(rapid.SampledFrom([]rune("ab :日é"))).Draw(t, "text")
		width := rapid.IntRange(2, 20).Draw(t, "width")
		pieces := Wrap(s, width, ": ")
		for _, piece := range pieces {
			if Width(strings.TrimRight(piece, " ")) > width || strings.Join(pieces, "") != s {
				t.Fatalf("%q became %q for %d cells", s, pieces, width)
			}
		}
	})
}

func TestSize(t *testing.T) {
	for size, want := range map[int64]string{0: "0 B", 1023: "1023 B", 1024: "1 KiB", 3 << 19: "1.5 MiB", 1<<20 - 1: "1 MiB", -2048: "-2 KiB", 1<<63 - 1: "8 EiB"} {
		if got := Size(size); got != want {
			t.Errorf("Size(%d) = %q, want %q", size, got, want)
		}
	}
}
