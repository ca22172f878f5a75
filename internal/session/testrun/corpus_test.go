package testrun

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"timemachine/internal/session/timeline"
)

const sampleRoot = "/home/user/project"

type sample struct {
	name, Command, Stdout, Stderr string
	Exit                          int
	Want                          struct {
		IsTest bool `json:"is_test"`
		timeline.Test
	}
}

func samples(t testing.TB) []sample {
	names, _ := filepath.Glob("testdata/output/*.json")
	if len(names) == 0 {
		t.Fatal("no samples")
	}
	all := make([]sample, len(names))
	for i, name := range names {
		data, err := os.ReadFile(name)
		if err == nil {
			err = json.Unmarshal(data, &all[i])
		}
		if err != nil {
			t.Fatal(err)
		}
		all[i].name = strings.TrimSuffix(filepath.Base(name), ".json")
	}
	return all
}

func (s sample) read(command, output string) *timeline.Test {
	return Read(Run{Command: command, Root: sampleRoot, Output: output, Exit: &s.Exit})
}

func (s sample) check(t *testing.T, got *timeline.Test) {
	t.Helper()
	if (got != nil) != s.Want.IsTest {
		t.Fatalf("%q: got %+v, want a test run: %v", s.Command, got, s.Want.IsTest)
	} else if got == nil {
		return
	}
	describe := func(test timeline.Test) string {
		count := func(n, wanted *int) any {
			if n == nil || wanted == nil {
				return "?"
			}
			return *n
		}
		return fmt.Sprintf("%s %s %v/%v/%v %q %q", test.Runner, test.Verdict,
			count(test.Passed, s.Want.Passed), count(test.Failed, s.Want.Failed), count(test.Skipped, s.Want.Skipped),
			slices.Sorted(slices.Values(test.Failing)), slices.Sorted(slices.Values(test.Files)))
	}
	if describe(*got) != describe(s.Want.Test) {
		t.Errorf("%q\n got %s\nwant %s", s.Command, describe(*got), describe(s.Want.Test))
	}
}

func TestSamples(t *testing.T) {
	for _, s := range samples(t) {
		for form, output := range map[string]string{
			"stdout first": s.Stdout + "\n" + s.Stderr,
			"stderr first": fmt.Sprintf("Exit code %d\n%s\n%s", s.Exit, s.Stderr, s.Stdout),
			"BOM and CRLF": "\ufeff" + strings.ReplaceAll(s.Stdout+"\n"+s.Stderr, "\n", "\r\n"),
			"after a cut":  "setting up\nhalf a li\n\n... [9000 characters truncated] ...\n\nne\n" + s.Stdout + "\n" + s.Stderr,
		} {
			t.Run(s.name+"/"+form, func(t *testing.T) { s.check(t, s.read(s.Command, output)) })
		}
	}
}

// Behind a wrapper only the output names the runner, so none may claim another's.
func TestSamplesBehindAWrapper(t *testing.T) {
	for _, s := range samples(t) {
		if !s.Want.IsTest || strings.HasPrefix(s.Command, "cd ") {
			continue
		}
		t.Run(s.name, func(t *testing.T) {
			got := s.read("make test", s.Stdout+"\n"+s.Stderr)
			if got.Runner != "" || got.Verdict != s.Want.Verdict || len(s.Want.Failing) > 0 {
				s.check(t, got)
			}
		})
	}
}

func TestACutNeverTurnsAFailureIntoAPass(t *testing.T) {
	for _, s := range samples(t) {
		if s.Want.Verdict != timeline.Fail || s.Exit == 0 {
			continue
		}
		whole := s.Stdout + s.Stderr
		for keep := 0; keep < len(whole)/2; keep += 37 {
			got := s.read(s.Command, whole[:keep]+"\n\n... [1 characters truncated] ...\n\n"+whole[len(whole)-keep:])
			if got.Verdict != timeline.Fail {
				t.Fatalf("%s with %d bytes of each end: %s", s.name, keep, got.Verdict)
			}
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, s := range samples(f) {
		f.Add(s.Command, s.Stdout+s.Stderr)
	}
	f.Fuzz(func(t *testing.T, command, output string) {
		for _, line := range []string{command, "make test"} {
			got := Read(Run{Command: line, Root: sampleRoot, Output: output})
			if got == nil {
				continue
			}
			if len(got.Message) > maxMessage || len(got.Failing) > maxFailing || slices.ContainsFunc(got.Files, filepath.IsAbs) {
				t.Fatalf("out of bounds: %+v", got)
			}
			if s := Scope(line, sampleRoot, ""); !s.Covers(s, got.Failing, got.Files) {
				t.Fatalf("%q does not cover itself", line)
			}
		}
	})
}

// The rate must not fall as the output grows.
func BenchmarkRead(b *testing.B) {
	var all strings.Builder
	for _, s := range samples(b) {
		all.WriteString(s.Stdout + s.Stderr)
	}
	for _, command := range []string{"git status", "pytest", "make test"} {
		for _, times := range []int{1, 32} {
			run := Run{Command: command, Root: sampleRoot, Output: strings.Repeat(all.String(), times)}
			b.Run(fmt.Sprintf("%s/%dKiB", command, len(run.Output)>>10), func(b *testing.B) {
				b.SetBytes(int64(len(run.Output)))
				for b.Loop() {
					Read(run)
				}
			})
		}
	}
}
