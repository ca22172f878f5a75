package main

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"timemachine/internal/testkit/testkit"
	"timemachine/internal/ui/verbs"
)

// echo is a program that prints its name and its arguments.
const echo = `printf %s "${0##*/}"; printf ' [%s]' "$@"; echo`

// site is an installation of the real tm, with scripts for programs.
type site struct {
	t         *testing.T
	bin, path string // the folder of tm, and one on PATH
	env       []string
}

func newSite(t *testing.T) *site {
	s := &site{t: t, bin: t.TempDir(), path: t.TempDir()}
	// It is started through a link, so the folder beside it is not that of its name.
	if err := os.Link(filepath.Join(testkit.Dir(t), "tm"), filepath.Join(s.bin, "tm")); err != nil {
		t.Fatal(err)
	}
	if err := os.Symlink(filepath.Join(s.bin, "tm"), filepath.Join(s.path, "tm")); err != nil {
		t.Fatal(err)
	}
	return s
}

func (s *site) program(dir, name, script string) {
	if err := os.WriteFile(filepath.Join(dir, name), []byte("#!/bin/sh\n"+script+"\n"), 0o755); err != nil {
		s.t.Fatal(err)
	}
}

// tm returns stdout and stderr together, and checks the exit status.
func (s *site) tm(exit int, args ...string) string {
	s.t.Helper()
	cmd := exec.Command(filepath.Join(s.path, "tm"), args...)
	cmd.Dir, cmd.Stdin = "/", strings.NewReader("stdin\n")
	cmd.Env = append([]string{"PATH=" + s.path + ":/usr/bin:/bin"}, s.env...)
	out, err := cmd.CombinedOutput()
	if cmd.ProcessState.ExitCode() != exit {
		s.t.Fatalf("tm %q: %v, want exit status %d\n%s", args, err, exit, out)
	}
	return string(out)
}

func wantEqual(t *testing.T, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}

func wantIn(t *testing.T, got, want string) {
	t.Helper()
	if !strings.Contains(got, want) {
		t.Errorf("%q is missing from %q", want, got)
	}
}

func TestEveryVerbReachesItsProgram(t *testing.T) {
	s := newSite(t)
	for _, verb := range verbs.All() {
		if verb.Program != verbs.Dispatcher {
			s.program(s.bin, verb.Program, echo)
			wantEqual(t, s.tm(0, "-C", "a b", verb.Name, "3"), fmt.Sprintf("%s [%s] [-C] [a b] [3]\n", verb.Program, verb.Name))
		}
	}
	wantEqual(t, s.tm(0), "tm-log [log]\n")
	wantEqual(t, s.tm(0, "--failed"), "tm-log [log] [--failed]\n")
	wantEqual(t, s.tm(0, "help", "cat"), "tm-snap [cat] [--help]\n")
}

func TestTheProgramBesideComesBeforePath(t *testing.T) {
	s := newSite(t)
	wantIn(t, s.tm(1, "diff"), "make install")
	s.program(s.path, "tm-diff", "echo on path")
	wantEqual(t, s.tm(0, "diff"), "on path\n")
	s.program(s.bin, "tm-diff", "cat; exit 3")
	wantEqual(t, s.tm(3, "diff"), "stdin\n")
}

func TestMistakesGetASuggestion(t *testing.T) {
	s := newSite(t)
	wantIn(t, s.tm(2, "resotre", "3"), `did you mean "tm restore"?`)
	wantIn(t, s.tm(2, "help", "dif"), `did you mean "tm diff"?`)
	wantIn(t, s.tm(2, "12"), `did you mean "tm show 12"?`)
	wantIn(t, s.tm(2, "\x1b[2J"), `unknown verb "\x1b[2J"`)
	wantIn(t, s.tm(2, "version", "x"), `"x"`)

	var failure struct{ Error string }
	first, _, _ := strings.Cut(s.tm(2, "--json", "nope"), "\n")
	if err := json.Unmarshal([]byte(first), &failure); err != nil || failure.Error != `unknown verb "nope"` {
		t.Errorf("--json printed %q", first)
	}
}

func TestHelpAndVersion(t *testing.T) {
	s := newSite(t)
	// The shared programs have no version, so this test links a tm that has.
	tm := filepath.Join(s.bin, "tm")
	if err := os.Remove(tm); err != nil {
		t.Fatal(err)
	}
	if out, err := exec.Command("go", "build", "-o", tm, "-ldflags", "-s -w -X timemachine/internal/base/version.stamp=v9.9", ".").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	wantEqual(t, s.tm(0, "--version"), "tm v9.9\n")
	wantEqual(t, s.tm(0, "version", "--json"), `{"version":"v9.9"}`+"\n")
	text, lines := s.tm(0, "--help"), strings.Split(s.tm(0, "help", "--json"), "\n")
	for i, want := range verbs.All() {
		wantIn(t, text, "\n  "+want.Name+" ")
		var got verbs.Verb
		if err := json.Unmarshal([]byte(lines[i]), &got); err != nil || got != want {
			t.Errorf("line %d is %s", i, lines[i])
		}
	}
}
