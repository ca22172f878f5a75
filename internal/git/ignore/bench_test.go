package ignore

import (
	"fmt"
	"strings"
	"testing"

	"github.com/git-pkgs/gitignore"
)

// BenchmarkMatch judges 100,000 paths against 300 patterns, beside a library
// that tries every pattern on every folder of each path.
func BenchmarkMatch(b *testing.B) {
	var text strings.Builder
	for i := range 30 {
		word := fmt.Sprintf("%c%d%c", 'a'+i%26, i, 'z'-i%26)
		text.WriteString(strings.ReplaceAll("*.W\n*.xW\nW/\n.W\n/W\nW.json\nW*\n**/W/*.js\n[Bb]W/\n!W/keep\n", "W", word))
	}
	paths := make([]string, 100_000)
	for i := range paths {
		paths[i] = fmt.Sprintf("src/area%d/package%d/%cfile%d.%s", i/5000, i/50, 'a'+i%26, i, []string{"go", "ts", "c"}[i%3])
	}
	b.Run("rules", func(b *testing.B) {
		for b.Loop() {
			rules := New(Base{}).With(Source{Git, "", text.String()})
			for _, path := range paths {
				rules.Match(path, false)
			}
		}
	})
	b.Run("library", func(b *testing.B) {
		for b.Loop() {
			matcher := gitignore.New("")
			matcher.AddPatterns([]byte(text.String()), "")
			for _, path := range paths {
				matcher.MatchPath(path, false)
			}
		}
	})
}
