package verbs

import (
	"slices"
	"strings"
	"testing"
)

func TestParse(t *testing.T) {
	for _, c := range []struct{ typed, verb, args string }{
		{"", "log", ""},
		{"diff 3 -- a", "diff", "3 -- a"},
		{"-C dir ls 3", "ls", "-C dir 3"},
		{"-Cdir --json ls 3", "ls", "-Cdir --json 3"},
		{"--session diff show 2", "show", "--session diff 2"},
		{"--session=x --width 80 --color never --format tree show", "show", "--session=x --width 80 --color never --format tree"},
		{"--tool run", "log", "--tool run"},
		{"-C dir -- diff", "log", "-C dir -- diff"},
		{"--session", "log", "--session"},
		{"--json --help", "help", "--json"},
		{"--version", "version", ""},
		{"run -- ls --help", "run", "-- ls --help"},
	} {
		got := Parse(strings.Fields(c.typed))
		if got.Verb != c.verb || strings.Join(got.Args, " ") != c.args {
			t.Errorf("tm %s: got %s %q, want %s %q", c.typed, got.Verb, got.Args, c.verb, c.args)
		}
	}
}

func TestHasStopsAtPaths(t *testing.T) {
	line := Parse(strings.Fields("show -Cdir --session=x 3 -- --patch"))
	for flag, want := range map[string]bool{"-C": true, "--session": true, "--sess": false, "--patch": false} {
		if line.Has(flag) != want {
			t.Errorf("Has(%s) = %v", flag, !want)
		}
	}
}

func TestRest(t *testing.T) {
	got := Parse(strings.Fields("-C dir help --json diff --width=9 --x")).Rest()
	if want := []string{"diff", "--x"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
