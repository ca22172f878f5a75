package testscripts

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"timemachine/internal/session/timeline"
	"timemachine/internal/testkit/testkit"
)

// Each step writes a line of its own into two files, so the files say what stands of it,
// whichever way two sessions go back.
func TestStandingAgreesWithTheFiles(t *testing.T) {
	const rounds = 24
	for _, seed := range []uint64{1, 2} {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			s, r := testkit.New(t), rand.New(rand.NewPCG(seed, 16))
			var typed []string
			tm := func(args ...string) string {
				files, _ := filepath.Glob(s.Project + "/*")
				for _, file := range files { // so that no restore waits for them to be still
					_ = os.Chtimes(file, time.Unix(1, 0), time.Unix(1, 0))
				}
				cmd := s.Command("tm", args...)
				cmd.Env = append(cmd.Env, "TM_WATCH=false")
				out, _ := cmd.Output() // a refusal is one more thing that must change no standing
				return string(out)
			}
			var slots strings.Builder
			for i := range rounds {
				fmt.Fprintf(&slots, "slot%d.\nbetween%[1]d\n", i)
			}
			for _, name := range []string{"a", "b", "c"} {
				if err := os.WriteFile(filepath.Join(s.Project, name), []byte(slots.String()), 0o644); err != nil {
					t.Fatal(err)
				}
			}
			pick := func(from ...string) string { return from[r.IntN(len(from))] }
			written, refs, seen := map[string][]string{}, []string{}, map[timeline.Standing]bool{}
			for i := range rounds {
				var args []string
				if i < 4 || r.IntN(3) == 0 {
					mark, old, other := fmt.Sprintf("mark%d.", i), pick("a", "b"), pick("c", fmt.Sprint("new", i))
					written[mark] = []string{old, other}
					args = []string{"run", "--", "sh", "-c", `for f in $2 $3; do echo "$(sed "s/^slot$1\./$0/" $f || echo $0)" >tmp; mv tmp $f; done`, mark, fmt.Sprint(i), old, other}
				} else {
					to, file := pick(refs...), pick("a", "b", "c")
					args = strings.Fields(pick(
						"restore -y "+to, "restore -y "+to+"^", "restore -y "+to+" -- "+file, "restore -y --no-clean "+to, "restore -y --exclude "+file+" "+to,
						"revert -y "+to, "revert -y "+to+" -- "+file, "revert -y --exclude "+file+" "+to, "undo -y",
						"restore -y --undo", "restore -y --undo", "restore -y --undo -- "+file, fmt.Sprintf("branch -y %s b%d", to, i)))
				}
				session := []string{"one", "two"}[i%2]
				args = append([]string{args[0], "--session", session}, args[1:]...)
				typed = append(typed, strings.Join(args, " "))
				tm(args...)
				for line := range strings.Lines(tm("log", "--json", "--session", "one") + tm("log", "--json", "--session", "two")) {
					var step timeline.Step
					if err := json.Unmarshal([]byte(line), &step); err != nil {
						t.Fatal(err)
					}
					for mark, files := range written {
						if step.Kind != timeline.Tool || !strings.Contains(string(step.Input), mark) {
							continue
						}
						there := 0
						for _, file := range files {
							text, _ := os.ReadFile(filepath.Join(s.Project, file))
							there += strings.Count(string(text), mark)
						}
						if want := []timeline.Standing{timeline.Undone, timeline.Partly, timeline.Kept}[there]; step.Standing != want {
							t.Fatalf("%s (%s) is %q, want %s, after:\n%s", step.Ref(), mark, step.Standing, want, strings.Join(typed, "\n"))
						}
						if seen[step.Standing] = true; mark == fmt.Sprintf("mark%d.", i) {
							refs = append(refs, step.Ref())
						}
					}
				}
			}
			if len(seen) < 3 {
				t.Errorf("the history came only to %v", seen)
			}
		})
	}
}
