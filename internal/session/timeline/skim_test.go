package timeline

import (
	"encoding/json"
	"math/rand"
	"slices"
	"strconv"
	"strings"
	"testing"

	"timemachine/internal/base/disk"
)

func TestSkimmingAgreesWithReadingEveryStep(t *testing.T) {
	names := []string{"", "main", "Bash", `a\`, `a\\`, `a"b`, "é\u2028<"}
	for seed := range int64(20) {
		random := rand.New(rand.NewSource(seed))
		session := &Session{ID: "s", Dir: t.TempDir()}
		w, err := session.Lock(t.Context())
		if err != nil {
			t.Fatal(err)
		}
		for range 25 {
			step := Step{
				Kind: Tool, Branch: names[random.Intn(len(names))], Tool: names[random.Intn(len(names))],
				Input: json.RawMessage(`{"n":1,"tool":"decoy","branch":"decoy"}`),
			}
			if random.Intn(5) == 0 {
				_, err = disk.AppendLine(session.path(stepsName), []byte(`{"session":"s","n":1,"branch":"torn","tool":"to`))
			}
			if err != nil || w.Append(&step) != nil {
				t.Fatal("cannot append", err)
			}
		}
		w.Close()

		var want, got struct{ branches, tools, numbers []string }
		add := func(list *[]string, value string) {
			if value != "" && !slices.Contains(*list, value) {
				*list = append(*list, value)
			}
		}
		steps, _ := session.Steps()
		for _, step := range slices.Backward(steps) {
			add(&want.branches, step.Branch)
			add(&want.tools, step.Tool)
			if n := strconv.Itoa(step.N); strings.HasPrefix(n, "1") {
				add(&want.numbers, n)
			}
		}
		got.branches, _ = session.BranchNames()
		got.tools, _ = session.ToolNames()
		_ = session.BackwardNumbered("1", func(step *Step) bool {
			got.numbers = append(got.numbers, strconv.Itoa(step.N))
			return true
		})
		if !slices.Equal(got.branches, want.branches) || !slices.Equal(got.tools, want.tools) || !slices.Equal(got.numbers, want.numbers) {
			t.Errorf("seed %d: skimmed %q\nwant %q", seed, got, want)
		}
	}
}
