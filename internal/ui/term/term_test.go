package term

import (
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"timemachine/internal/base/words"

	"pgregory.net/rapid"
)

func TestKnownAnswers(t *testing.T) {
	for _, c := range [][2]string{
		{Fit("abcde", 5), "abcde"},
		{Fit("abcdef", 5), "abcd…"},
		{Fit("日本語", 6), "日本語"},
		{Fit("日本語", 4), "日…"},
		{Fit("e\u0301e\u0301e\u0301", 2), "e\u0301…"},
		{Fit("a", 0), ""},
		{FitPath("src/api/user.go", 9), "…/user.go"},
		{FitPath("a/日本語", 6), "…本語"},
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
		s := words.Escape(rapid.String().Draw(t, "text") + string(rapid.SliceOf(rapid.Byte()).Draw(t, "bytes")))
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
