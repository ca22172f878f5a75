package words

import (
	"testing"
	"time"
)

func TestKnownAnswers(t *testing.T) {
	for _, c := range [][2]string{
		{Escape("日本\\é\ufffd"), "日本\\é\ufffd"},
		{Escape("\x1b[2Ja\n\t\r\x7f\xff\u009b\u202e"), `\x1b[2Ja\n\t\r\x7f\xff\u009b\u202e`},
		{EscapeText("a\tb\r\n"), "a\tb\\r\n"},
		{Count(1, "file"), "1 file"},
		{Count(0, "day"), "0 days"},
		{Count(2, "branch"), "2 branches"},
		{Count(2, "entry"), "2 entries"},
		{Ago(time.Now().Add(time.Hour)), "just now"},
		{Ago(time.Now().Add(-90 * time.Minute)), "1 hour ago"},
		{Ago(time.Now().Add(-50 * time.Hour)), "2 days ago"},
	} {
		if c[0] != c[1] {
			t.Errorf("got %q, want %q", c[0], c[1])
		}
	}
}

func TestSize(t *testing.T) {
	for size, want := range map[int64]string{0: "0 B", 1023: "1023 B", 1024: "1 KiB", 3 << 19: "1.5 MiB", 1<<20 - 1: "1 MiB", -2048: "-2 KiB", 1<<63 - 1: "8 EiB"} {
		if got := Size(size); got != want {
			t.Errorf("Size(%d) = %q, want %q", size, got, want)
		}
	}
}
