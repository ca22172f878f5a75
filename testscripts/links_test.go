package testscripts

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// manualPages lists the pages under docs/, at any depth.
func manualPages(t *testing.T) (pages []string) {
	t.Helper()
	err := filepath.WalkDir("../docs", func(path string, _ fs.DirEntry, err error) error {
		if filepath.Ext(path) == ".md" {
			pages = append(pages, path)
		}
		return err
	})
	if err != nil || len(pages) == 0 {
		t.Fatalf("no pages: %v", err)
	}
	return pages
}

func allPages(t *testing.T) []string {
	t.Helper()
	return append(manualPages(t), "../README.md", "../plugin/README.md")
}

var fenced = regexp.MustCompile("(?ms)^```.*?^```")

// anchors gives a page's headings as GitHub names them in a link.
func anchors(page string) (names []string) {
	punctuation := regexp.MustCompile(`[^\pL\pN _-]`)
	for _, heading := range regexp.MustCompile(`(?m)^#+ (.*)$`).FindAllStringSubmatch(fenced.ReplaceAllString(page, ""), -1) {
		names = append(names, strings.ReplaceAll(punctuation.ReplaceAllString(strings.ToLower(heading[1]), ""), " ", "-"))
	}
	return names
}

// brokenLinks returns the relative links of a page that lead to no file or no heading.
func brokenLinks(path, page string) (broken []string) {
	for _, link := range regexp.MustCompile(`\]\(([^):]+)\)`).FindAllStringSubmatch(fenced.ReplaceAllString(page, ""), -1) {
		file, anchor, hasAnchor := strings.Cut(link[1], "#")
		target, err := []byte(page), error(nil)
		if file != "" {
			target, err = os.ReadFile(filepath.Join(filepath.Dir(path), file))
		}
		if err != nil || hasAnchor && !slices.Contains(anchors(string(target)), anchor) {
			broken = append(broken, link[1])
		}
	}
	return broken
}

func TestDocsLinksResolve(t *testing.T) {
	t.Parallel()
	sample := "## With `/tm`\n```\n# note\n```\n[a](#with-tm) [b](#note) [c](gone.md) [d](../README.md#docs) [e](../README.md#gone) [f](https://x/y)"
	if got := strings.Join(brokenLinks("../docs/sample.md", sample), " "); got != "#note gone.md ../README.md#gone" {
		t.Fatalf("in the sample: %s", got)
	}
	for _, path := range allPages(t) {
		for _, link := range brokenLinks(path, readText(t, path)) {
			t.Errorf("%s: the link to %s is broken", path, link)
		}
	}
}
