package testscripts

import (
	"go/ast"
	"go/parser"
	"go/token"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// A second agent works only as long as the core knows none of the first one's words.
func TestAnAgentsWordsStayAtTheEdge(t *testing.T) {
	t.Parallel()
	theirs := regexp.MustCompile(`^"(Bash|Edit|Write|Read|Grep|Glob|Agent|Task)"$|CLAUDE|file_path|old_string|hook_event_name|tool_use|toolu_|mcp__|PreToolUse`)
	edge := regexp.MustCompile(`_test\.go$|internal/(agent|setup|testkit|engine/settings)/|tm-setup/|timeline/action\.go$`)
	checked := 0
	for _, pattern := range []string{"../internal/*/*/*.go", "../tm-*/*.go", "../cmd/*/*.go"} {
		files, _ := filepath.Glob(pattern)
		for _, file := range files {
			if edge.MatchString(file) {
				continue
			}
			tree, err := parser.ParseFile(token.NewFileSet(), file, nil, parser.SkipObjectResolution)
			if err != nil {
				t.Fatal(err)
			}
			checked++
			for node := range ast.Preorder(tree) {
				if literal, ok := node.(*ast.BasicLit); ok && theirs.MatchString(literal.Value) {
					t.Errorf("%s has %s, which belongs in an adapter", strings.TrimPrefix(file, "../"), literal.Value)
				}
			}
		}
	}
	if checked == 0 {
		t.Error("found no source")
	}
}
