package complete

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"timemachine/internal/engine/store"
	"timemachine/internal/session/timeline"
	"timemachine/internal/ui/verbs"
)

// longSession has steps 0 to 20,000, ten to a turn. Its inputs look like the fields of a step.
func longSession(t testing.TB) (Source, *timeline.Session) {
	session := &timeline.Session{ID: "s", Dir: t.TempDir()}
	var lines bytes.Buffer
	for n := range 20001 {
		step := timeline.Step{
			Session: "s", N: n, Branch: "main", Turn: n / 10, Kind: timeline.Tool, Tool: "Bash", Status: timeline.OK,
			Input: json.RawMessage(`{"n":7,"tool":"Read","branch":"false"}`), Result: strings.Repeat("a line of output\n", 60),
		}
		switch n {
		case 0:
			step.Kind, step.Tool = timeline.Baseline, ""
		case 5:
			step.Tool, step.Branch = "Read", `a"b`
		case 6:
			step.Kind, step.Tool = timeline.External, ""
		}
		if err := json.NewEncoder(&lines).Encode(step); err != nil {
			t.Fatal(err)
		}
	}
	if err := os.WriteFile(filepath.Join(session.Dir, "steps.jsonl"), lines.Bytes(), 0o600); err != nil {
		t.Fatal(err)
	}
	log := verbs.Command{Name: "log"}
	for _, kind := range []string{"step", "tool", "branch"} {
		log.Flags = append(log.Flags, verbs.Flag{Name: "--" + kind, Value: verbs.Value{Placeholder: "X", Complete: kind}})
	}
	return Source{
		Grammar: func(string) (verbs.Grammar, error) { return verbs.Grammar{Commands: []verbs.Command{log}}, nil },
		Open:    func(_, _ string) (*store.Store, *timeline.Session) { return &store.Store{Dir: session.Dir}, session },
	}, session
}

func TestALongSession(t *testing.T) {
	source, _ := longSession(t)
	for line, want := range map[string]string{
		"tm --step ":      "41: 20000 to 0",
		"tm --step 1":     "41: 19999 to 1",
		"tm --step 7":     "41: 7999 to 7",
		"tm --step 777":   "11: 7779 to 777",
		"tm --step 20000": "1: 20000 to 20000",
		"tm --tool ":      "2: Bash to Read",
		"tm --branch ":    `2: main to a"b`,
	} {
		all := source.answer(line).candidates
		if len(all) == 0 {
			t.Fatalf("%q offers nothing", line)
		}
		if got := fmt.Sprintf("%d: %s to %s", len(all), all[0].text, all[len(all)-1].text); got != want {
			t.Errorf("%q offers %s, want %s", line, got, want)
		}
	}
}

func BenchmarkALongSession(b *testing.B) {
	source, session := longSession(b)
	for _, line := range []string{"tm --step ", "tm --step 777", "tm --tool "} {
		b.Run(line, func(b *testing.B) {
			for b.Loop() {
				source.answer(line)
			}
		})
	}
	b.Run("baseline: read every step", func(b *testing.B) {
		for b.Loop() {
			if _, err := session.Steps(); err != nil {
				b.Fatal(err)
			}
		}
	})
}

func TestQuotedTextReadsBackTheSame(t *testing.T) {
	bash, err := exec.LookPath("bash")
	if err != nil {
		t.Skip(err)
	}
	texts := rapid.StringOfN(rapid.RuneFrom([]rune("a é!\"#$&'()*,:;<=>?@[\\]^`{|}~")), 1, 8, -1)
	line, want := `printf '%s\n'`, []string{}
	for seed := range 300 {
		for _, quote := range []string{"", "'", `"`} {
			text := texts.Example(seed)
			line += " " + quote + quoteBash(text, (quote + "\x00")[0]) + quote
			want = append(want, text)
		}
	}
	cmd := exec.Command(bash, "-c", line)
	cmd.Dir, cmd.Env = t.TempDir(), []string{}
	out, err := cmd.Output()
	if got := strings.Split(strings.TrimSuffix(string(out), "\n"), "\n"); err != nil || !slices.Equal(got, want) {
		t.Errorf("bash read %q: %v", got, err)
	}
	for i, w := range split(line)[2:] {
		if w.text != want[i] {
			t.Errorf("%s is read as %q, want %q", w.raw, w.text, want[i])
		}
	}
}
