package blame

import (
	"bytes"
	"fmt"
	"math/rand"
	"os/exec"
	"strings"
	"testing"

	"timemachine/internal/git/object"
	"timemachine/internal/session/timeline"
	"timemachine/internal/ui/logview"
)

// BenchmarkLongSession sets blame and the text search beside git's own, over the
// same loose objects: 2,000 steps that each change a line of one 2,000-line file.
func BenchmarkLongSession(b *testing.B) {
	s, r := newSession(b), rand.New(rand.NewSource(1))
	db, lines := s.store.DB, make([]string, 2000)
	for i := range lines {
		lines[i] = fmt.Sprintf("\tvalue%d := compute(%d, options)\n", i, r.Int31())
	}
	var tip object.ID
	for n := range 2001 {
		step := timeline.Step{Kind: timeline.Baseline}
		if n > 0 {
			step.Kind, lines[r.Intn(len(lines))] = timeline.Tool, fmt.Sprintf("\tstep%d := compute(%d, options)\n", n, r.Int31())
		}
		s.record(step, map[string]string{"src/a.go": strings.Join(lines, "")})
		batch := db.NewBatch()
		tip = must(batch.Put(object.Commit, object.EncodeCommit(object.CommitData{Tree: s.now.Tree, Parent: tip, Message: "step\n"})))
		s.check(batch.Commit())
	}
	run := func(name string, found func() int) {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				if found() == 0 {
					b.Fatal("nothing found")
				}
			}
		})
	}
	git := func(args ...string) func() int {
		return func() int {
			cmd := exec.CommandContext(b.Context(), "git", args...)
			cmd.Env = []string{"GIT_DIR=" + db.Dir(), "GIT_CONFIG_NOSYSTEM=1"}
			return bytes.Count(must(cmd.Output()), newline)
		}
	}
	run("blame", func() int { return len(s.blame("src/a.go", Span{})) })
	run("git-blame", git("blame", tip.String(), "--", "src/a.go"))
	run("search", func() int {
		return len(must(logview.Read(s.store, s.writer.Session, logview.Filter{Text: "step700 "}, 0)).Steps)
	})
	run("git-log-S", git("log", "--oneline", "-Sstep700 ", tip.String()))
}
