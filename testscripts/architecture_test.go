package testscripts

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func TestArchitectureListsEveryPackageAboveItsImports(t *testing.T) {
	t.Parallel()
	page, err := os.ReadFile("../docs/architecture.md")
	if err != nil {
		t.Fatal(err)
	}
	_, table, _ := strings.Cut(string(page), "| Layer | Packages |")
	table, _, _ = strings.Cut(table, "\n\n")
	rows := map[string]int{}
	for row, line := range strings.Split(table, "\n") {
		for _, name := range regexp.MustCompile("`(.+?)`").FindAllStringSubmatch(line, -1) {
			rows[name[1]] = row
		}
	}
	const root = "../internal/"
	found := map[string]bool{}
	err = filepath.WalkDir(root, func(file string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(file, ".go") || strings.HasSuffix(file, "_test.go") || strings.Contains(file, "/testdata/") {
			return err
		}
		source, err := parser.ParseFile(token.NewFileSet(), file, nil, parser.ImportsOnly)
		if err != nil || source.Name.Name == "main" {
			return err
		}
		name := strings.TrimPrefix(filepath.Dir(file), root)
		row, listed := rows[name]
		if !listed && !found[name] {
			t.Errorf("the table lacks %s", name)
		}
		found[name] = true
		for _, spec := range source.Imports {
			imported, ours := strings.CutPrefix(strings.Trim(spec.Path.Value, `"`), "timemachine/internal/")
			if other, known := rows[imported]; ours && known && other < row {
				t.Errorf("%s imports %s, from a higher row", file, imported)
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	for name := range rows {
		if !found[name] {
			t.Errorf("the table lists %s, which is no package", name)
		}
	}
}
