package main

import (
	"strings"
	"testing"
	"testing/iotest"

	"timemachine/internal/base/words"
)

func TestEscapingDoesNotDependOnWhereReadsEnd(t *testing.T) {
	text := strings.Repeat("日本語 🙂 \xe6\x97 \x1b[2J\u202e\r\n\t", 3000) + "\xf0\x9f"
	var out strings.Builder
	if err := copyEscaped(&out, iotest.OneByteReader(strings.NewReader(text))); err != nil {
		t.Fatal(err)
	}
	if want := words.EscapeText(text); out.String() != want {
		t.Errorf("got %.80q, want %.80q", out.String(), want)
	}
}
