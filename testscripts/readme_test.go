package testscripts

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"timemachine/internal/testkit/testkit"
)

func readme(t *testing.T) string {
	t.Helper()
	page, err := os.ReadFile("../README.md")
	if err != nil {
		t.Fatal(err)
	}
	return string(page)
}

// The README leaves lines out, but each that it shows is the demo's, in order.
func TestReadmeShowsWhatTheDemoPrints(t *testing.T) {
	t.Parallel()
	_, block, found := strings.Cut(readme(t), "```console\n")
	if !found {
		t.Fatal("the README shows no output")
	}
	block, _, _ = strings.Cut(block, "```")
	out, err := testkit.New(t).Command("tm", "demo").Output()
	if err != nil {
		t.Fatalf("tm demo: %v\n%s", err, out)
	}
	lines := func(text string) []string {
		return strings.Split(regexp.MustCompile(`\d\d:\d\d`).ReplaceAllString(text, "hh:mm"), "\n")
	}
	rest := lines(string(out))
	for _, line := range lines(block) {
		at := slices.Index(rest, line)
		if at < 0 {
			t.Fatalf("the demo does not print %q there:\n%s", line, out)
		}
		rest = rest[at+1:]
	}
}

func TestReadmeListsEveryPage(t *testing.T) {
	t.Parallel()
	text := readme(t)
	for _, page := range manualPages(t) {
		if row := "](" + strings.TrimPrefix(page, "../") + ") |"; !strings.Contains(text, row) {
			t.Errorf("the README's table lacks %s", page)
		}
	}
}
