package testscripts

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"timemachine/internal/testkit/testkit"
)

// recipeCheck is what a recipe must print in the demo's project.
type recipeCheck struct {
	tools string
	want  string
	// screens makes it run in a terminal: what to wait for, then the keys to press, in turn.
	screens []string
}

var recipeChecks = map[string]recipeCheck{
	"Browse the steps": {
		tools: "fzf tmux", screens: []string{`demo:8`, "tax.sh", `\+ +percent "\$1" "\$\{TAX_RATE`, "Enter"},
		want: `(?s)step 5.*tax\.sh`,
	},
	"Choose a step to revert": {
		tools: "fzf tmux", screens: []string{`demo:6`, "coupon", `\+ +STUDENT`, "Enter"},
		want: `(?s)M coupon\.sh.*revert .*1 .*--yes`,
	},
	"Read a file as it was": {
		tools: "fzf tmux", screens: []string{`5/5`, "money", `\+ 50\) / 100`, "Enter"},
		want: `(?m)^# dollars CENTS$`,
	},
	"The files that changed most often":             {tools: "jq", want: `\A *2 money\.sh\n( *1 \S+\n){4}\z`},
	"Test runs over time":                           {tools: "jq", want: `\A3\tpass\t\n7\tfail\ttest_tax\n9\tpass\t\n\z`},
	"The slowest commands":                          {tools: "jq", want: `\A(\d+ ms\tstep ([379]\tsh|10\trm) run_tests\.sh\n){4}\z`},
	"Preview the revert of a proven cause":          {tools: "jq", want: `(?s)M money\.sh.*revert .*4 .*--yes`},
	"Stop a script unless the project is protected": {tools: "jq", want: `\Asafe to go on\n\z`},
	"A turn's changes, side by side":                {tools: "delta", want: `(?m)^│ +3 │ +percent "\$1" 8 +│ +3 │ +percent`},
	"As the pager":                                  {tools: "delta tmux less", screens: []string{}, want: `(?m)^ +3 ⋮ +│ +percent "\$1" 8`},
	"Show an old file":                              {tools: "jq", want: `(?s)\$\(\( \$1 \* \$2 / 100.*# dollars CENTS\n`},
	"Diff by words":                                 {tools: "jq", want: `\[-\+ 50\)-\]`},
	"Search the project as it was":                  {tools: "jq", want: `\A[0-9a-f]{40}:tax\.sh:3:.*TAX_RATE.*\n\z`},
	"Pack a step into an archive":                   {tools: "jq tar gzip", want: `\Astep-3/\n(step-3/\w+\.(md|sh)\n){5}\z`},
}

// TestRecipes runs the commands of docs/recipes.md as the page has them.
func TestRecipes(t *testing.T) {
	t.Parallel()
	s := testkit.New(t)
	demo := s.Command("tm", "demo", "--keep", "--json")
	demo.Env = append(demo.Env, "TMPDIR="+s.Work)
	out, err := demo.Output()
	var kept struct{ Project, Launcher string }
	if err != nil || json.Unmarshal(out, &kept) != nil {
		t.Fatalf("tm demo: %v\n%s", err, out)
	}
	// With the fault back in the files, a recipe has something to revert.
	undo := exec.Command(kept.Launcher, "restore", "7", "--yes")
	undo.Dir, undo.Env = kept.Project, s.Env()
	if out, err := undo.CombinedOutput(); err != nil {
		t.Fatalf("tm restore 7: %v\n%s", err, out)
	}
	env := append(s.Env(), "PATH="+filepath.Dir(kept.Launcher)+":"+os.Getenv("PATH"), "LANG=C.UTF-8", "LC_ALL=C.UTF-8", "SHELL=/bin/sh")

	recipes := readRecipes(t)
	for title := range recipeChecks {
		if recipes[title] == "" {
			t.Errorf("the page has no recipe %q", title)
		}
	}
	for title, script := range recipes {
		t.Run(title, func(t *testing.T) {
			check, ok := recipeChecks[title]
			if !ok {
				t.Fatal("nothing checks this recipe")
			}
			for tool := range strings.FieldsSeq("bash " + check.tools) {
				if _, err := exec.LookPath(tool); err != nil && os.Getenv("REQUIRE_SHELLS") == "1" {
					t.Fatal(err)
				} else if err != nil {
					t.Skip(err)
				}
			}
			run := func(argv ...string) string {
				t.Helper()
				cmd := exec.Command(argv[0], argv[1:]...)
				cmd.Dir, cmd.Env = kept.Project, env
				out, err := cmd.CombinedOutput()
				if err != nil {
					t.Fatalf("%q: %v\n%s", argv, err, out)
				}
				return regexp.MustCompile(`\x1b\[[0-9;]*[mK]`).ReplaceAllString(string(out), "")
			}
			var got string
			if check.screens == nil {
				got = run("bash", "-o", "pipefail", "-c", script)
			} else {
				got = inTerminal(t, run, script, check.screens)
			}
			if !regexp.MustCompile(check.want).MatchString(got) {
				t.Errorf("%s\nprinted\n%s\nwant %s", script, got, check.want)
			}
		})
	}
}

// readRecipes returns each recipe's commands by its title, after those that its section shares.
func readRecipes(t *testing.T) map[string]string {
	page, err := os.ReadFile("../docs/recipes.md")
	if err != nil {
		t.Fatal(err)
	}
	commands := func(text string) (all string) {
		for _, block := range regexp.MustCompile("(?s)```sh\n(.*?)```").FindAllStringSubmatch(text, -1) {
			all += block[1]
		}
		return all
	}
	recipes := map[string]string{}
	for section := range strings.SplitSeq(string(page), "\n## ") {
		parts := strings.Split(section, "\n### ")
		for _, part := range parts[1:] {
			if title, _, _ := strings.Cut(part, "\n"); commands(part) != "" {
				recipes[title] = commands(parts[0]) + commands(part)
			}
		}
	}
	return recipes
}

// inTerminal runs the script under a tmux of its own, and returns the screen once it has succeeded.
func inTerminal(t *testing.T, run func(...string) string, script string, screens []string) string {
	dir, err := os.MkdirTemp("", "tm-") // t.TempDir is too long for a socket
	if err != nil {
		t.Fatal(err)
	}
	defer os.RemoveAll(dir)
	tmux := func(args ...string) string {
		return run(append([]string{"tmux", "-u", "-f", os.DevNull, "-S", filepath.Join(dir, "s")}, args...)...)
	}
	await := func(pattern string) string {
		for deadline := time.Now().Add(30 * time.Second); ; time.Sleep(20 * time.Millisecond) {
			screen := tmux("capture-pane", "-p")
			if regexp.MustCompile(pattern).MatchString(screen) {
				return screen
			}
			if time.Now().After(deadline) {
				t.Fatalf("the screen never matched %s:\n%s", pattern, screen)
			}
		}
	}
	tmux("new-session", "-d", "-x", "140", "-y", "70", "bash", "-o", "pipefail", "-c", script+`echo "status $?"; read`)
	defer tmux("kill-server")
	for i := 0; i < len(screens); i += 2 {
		await(screens[i])
		tmux("send-keys", screens[i+1])
	}
	return await(`(?m)^status 0$`)
}
