package fail

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"regexp"
	"slices"
	"testing"
)

func TestOnlyCommandsAreSpelled(t *testing.T) {
	err := fmt.Errorf("wrapped: %w", New("no").Hint("%q is not it; see: %s", "tm log", TM("log").In("s2")))
	for _, name := range []string{"/tm", "tm -C there"} {
		got := Hints(err, func(c Command) string { return name + " " + c.String() + " of " + c.Session })
		if want := `"tm log" is not it; see: ` + name + " log of s2"; !slices.Equal(got, []string{want}) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestNoHintSpellsOutACommand(t *testing.T) {
	// Installing is done from a shell, and on no project.
	spelled, shellOnly := regexp.MustCompile("(^.|[ \"])tm [a-z]+"), regexp.MustCompile("tm (install|in a terminal)")
	var files []string
	for _, pattern := range []string{"internal/*/*/*.go", "tm-*/*.go", "cmd/*/*.go"} {
		found, _ := filepath.Glob("../../../" + pattern)
		files = append(files, found...)
	}
	hints := 0
	for _, file := range files {
		if test, _ := filepath.Match("*_test.go", filepath.Base(file)); test {
			continue
		}
		tree, err := parser.ParseFile(token.NewFileSet(), file, nil, parser.SkipObjectResolution)
		if err != nil {
			t.Fatal(err)
		}
		for node := range ast.Preorder(tree) {
			for _, text := range hintLiterals(node) {
				if hints++; spelled.MatchString(shellOnly.ReplaceAllString(text, "")) {
					t.Errorf("%s: the hint %s spells out a command; give it as a fail.TM", file, text)
				}
			}
		}
	}
	if hints == 0 {
		t.Error("found no hint to check")
	}
}

// hintLiterals returns the literals among the arguments, if node is a call of Hint.
func hintLiterals(node ast.Node) (texts []string) {
	call, ok := node.(*ast.CallExpr)
	if !ok {
		return nil
	}
	if method, ok := call.Fun.(*ast.SelectorExpr); !ok || method.Sel.Name != "Hint" {
		return nil
	}
	for _, arg := range call.Args {
		for inner := range ast.Preorder(arg) {
			if literal, ok := inner.(*ast.BasicLit); ok {
				texts = append(texts, literal.Value)
			}
		}
	}
	return texts
}
