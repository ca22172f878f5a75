package diffview

import (
	"strings"
	"testing"

	"timemachine/internal/engine/patch"
	"timemachine/internal/engine/snapshot"
	"timemachine/internal/git/object"
	"timemachine/internal/ui/term"
)

func TestPatchLinesAreEscapedAndColoured(t *testing.T) {
	paint := term.NewPalette(true)
	var input, want, got strings.Builder
	for _, line := range [][2]string{
		{"--- a/x", paint.Bold("--- a/x")},
		{"@@ -1,2 +1,2 @@", paint.Cyan("@@ -1,2 +1,2 @@")},
		{" \tsame\r", " \tsame"},
		{"--- comment\r", paint.Red(`--- comment\r`)},
		{"+日本\x1b[2J\xff", paint.Green(`+日本\x1b[2J\xff`)},
		{"diff --git a/y b/y", paint.Bold("diff --git a/y b/y")},
		{"+++ b/y", paint.Bold("+++ b/y")},
	} {
		input.WriteString(line[0] + "\n")
		want.WriteString(line[1] + "\n")
	}
	p := painter{w: &got, paint: paint}
	for _, b := range []byte(input.String()) { // a write may end inside a character
		if _, err := p.Write([]byte{b}); err != nil {
			t.Fatal(err)
		}
	}
	if got.String() != want.String() {
		t.Errorf("got %q\nwant %q", got.String(), want.String())
	}
}

func TestStatFitsTheWidth(t *testing.T) {
	file := snapshot.File{Mode: object.File, ID: object.ID{1}, Perm: 0o644}
	private := snapshot.File{Mode: object.File, ID: object.ID{1}, Perm: 0o600}
	var got strings.Builder
	err := Stat(&got, term.Palette{}, 44, []patch.Stat{
		{Change: snapshot.Change{Path: "a/very/long/way/down/to/the/user.go", Old: file, New: file}, Added: 900, Removed: 1},
		{Change: snapshot.Change{Path: "日本\n", New: file}, Binary: true},
		{Change: snapshot.Change{Path: "b", From: "a", Old: file, New: file}, Removed: 1},
	})
	const want = `M …way/down/to/the/user.go |    901 ++++++-
A 日本\n                   | binary
R a => b                   |      1 -
3 files changed, 900 insertions(+), 2 deletions(-)
`
	if err != nil || got.String() != want {
		t.Errorf("%v, got:\n%s\nwant:\n%s", err, got.String(), want)
	}
	if note := modeNote(patch.Stat{Change: snapshot.Change{Old: file, New: private}}); note != "permissions 0644 => 0600" {
		t.Errorf("the note is %q", note)
	}
}
