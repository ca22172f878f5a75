// Package compattest holds today's programs to what the first release offered.
// It has no code but tests.
//
// The scripts in testdata/scripts are what a user could have written against that
// release. They check exit statuses and values. Besides that, every verb and flag
// in testdata/verbs.txt must be in help and be used by a script, and every JSON
// field in testdata/fields.txt must still be printed, with the same type.
//
// When one fails, mend the programs and not the test data. A change to a script must
// also pass with the release's own programs (commit 24a3d67, "make build"):
//
//	go test ./compattest -programs /path/to/release/bin
//
// With -freeze as well, fields.txt is written from what those programs print.
package compattest

import (
	"archive/zip"
	"context"
	"flag"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"timemachine/internal/testkit/testkit"
)

var (
	programs = flag.String("programs", "", "test the programs in this folder, in place of today's")
	freeze   = flag.Bool("freeze", false, "write testdata/fields.txt from the programs in -programs")
)

func TestMain(m *testing.M) { os.Exit(testkit.Main(m)) }

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func resolve(t *testing.T, path string) string {
	path, err := filepath.Abs(path)
	must(t, err)
	path, err = filepath.EvalSymlinks(path)
	must(t, err)
	return path
}

func newScratch(t *testing.T) *testkit.Scratch {
	if *programs == "" {
		return testkit.New(t)
	}
	s, err := testkit.In(resolve(t, *programs), resolve(t, t.TempDir()))
	must(t, err)
	t.Cleanup(s.Close)
	return s
}

// lines reads a file, less its comments.
func lines(t *testing.T, file string) []string {
	text, err := os.ReadFile(file)
	must(t, err)
	return slices.DeleteFunc(strings.Split(string(text), "\n"), func(line string) bool { return line == "" || line[0] == '#' })
}

// everyVerb stands for the verb of the flags that all verbs take.
const everyVerb = "*"

func releasedFlags(t *testing.T) map[string][]string {
	flags := map[string][]string{}
	for _, line := range lines(t, "testdata/verbs.txt") {
		words := strings.Fields(line)
		flags[words[0]] = words[1:]
	}
	return flags
}

func TestHelpHasEveryReleasedVerbAndFlag(t *testing.T) {
	t.Parallel()
	s, released := newScratch(t), releasedFlags(t)
	all, err := s.Command("tm", "help", "--json").Output()
	must(t, err)
	for verb, flags := range released {
		if verb == everyVerb {
			verb = "log"
		}
		help, err := s.Command("tm", "help", verb).CombinedOutput()
		if err != nil || !strings.Contains(string(all), `"verb":"`+verb+`"`) {
			t.Errorf("help lacks the verb %s: %v", verb, err)
		}
		for _, name := range flags {
			if !strings.HasSuffix(name, "?") && !regexp.MustCompile(`\s`+name+`[\s,=]`).Match(help) {
				t.Errorf("the help of %s lacks %s", verb, name)
			}
		}
	}
}

func TestScripts(t *testing.T) {
	t.Parallel()
	if _, err := exec.LookPath("jq"); err != nil && os.Getenv("REQUIRE_SHELLS") != "1" {
		t.Skip(err)
	}
	scripts, err := filepath.Glob("testdata/scripts/*.bash")
	must(t, err)
	var mu sync.Mutex
	var calls []string
	fields, passed := map[string]bool{}, 0
	t.Run("each", func(t *testing.T) {
		for _, script := range scripts {
			t.Run(strings.TrimSuffix(filepath.Base(script), ".bash"), func(t *testing.T) {
				t.Parallel()
				out := runScript(t, script)
				made, printed := lines(t, filepath.Join(out, "calls")), fieldsIn(t, out)
				mu.Lock()
				defer mu.Unlock()
				maps.Copy(fields, printed)
				calls, passed = append(calls, made...), passed+1
			})
		}
	})
	// The frozen lists speak of all the scripts together, and of Linux, which has the watcher.
	if t.Failed() || passed < len(scripts) || runtime.GOOS != "linux" {
		return
	}
	wantEveryFlagUsed(t, calls)
	if *freeze {
		freezeFields(t, fields)
	}
	wantReleasedFields(t, fields)
}

// runScript returns the folder in which the script has left its calls and their JSON.
func runScript(t *testing.T, script string) (out string) {
	s, data := newScratch(t), resolve(t, "testdata")
	out = filepath.Join(s.Work, "out")
	must(t, os.Mkdir(out, 0o755))
	// This is a store as format 1 wrote it, partly packed and partly loose.
	// It stands for the stores that people have: never make it again.
	archive, err := zip.OpenReader("testdata/format1.zip")
	must(t, err)
	defer archive.Close()
	must(t, os.CopyFS(filepath.Join(s.Work, "format1"), archive))
	// go test reuses a result until a file that the test itself opened changes.
	for _, file := range []string{script, "testdata/helpers.bash", "testdata/hooks.json"} {
		lines(t, file)
	}

	ctx, cancel := context.WithTimeout(t.Context(), 2*time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, "bash", "-c", `. "$DATA/helpers.bash"; . "$0"`, resolve(t, script))
	cmd.Dir, cmd.WaitDelay = s.Project, time.Second
	cmd.Env = append(s.Env(), "DATA="+data, "WORK="+s.Work, "OUT="+out, "STORE="+s.Store(s.Project))
	if text, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, text)
	}
	return out
}

// wantEveryFlagUsed takes the command lines that ran, with tabs between their words.
func wantEveryFlagUsed(t *testing.T, calls []string) {
	used := map[string]bool{}
	for _, call := range calls {
		words := strings.Split(call, "\t")
		used[words[0]] = true
		for _, word := range words[1:] {
			if word == "--" {
				break
			}
			name, _, _ := strings.Cut(word, "=")
			used[words[0]+" "+name], used[everyVerb+" "+name] = true, true
		}
	}
	for verb, flags := range releasedFlags(t) {
		if !used[verb] && verb != everyVerb {
			t.Errorf("no script uses %s", verb)
		}
		for _, name := range flags {
			if use := verb + " " + strings.TrimSuffix(name, "?"); !used[use] {
				t.Errorf("no script uses %s", use)
			}
		}
	}
}
