package testscripts

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/creack/pty"
	"golang.org/x/term"

	"timemachine/internal/testkit/testkit"
)

func TestAtOpensAShellInATerminal(t *testing.T) {
	for name, flags := range map[string][]string{"default": nil, "copy": {"--copy"}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			must := func(err error) {
				t.Helper()
				if err != nil {
					t.Fatal(err)
				}
			}
			s := testkit.New(t)
			file := filepath.Join(s.Project, "a.txt")
			must(os.WriteFile(file, []byte("as it was\n"), 0o644))
			must(s.Command("tm", "snap").Run())
			must(os.WriteFile(file, []byte("as it is\n"), 0o644))

			cmd := s.Command("tm", append([]string{"at", "0"}, flags...)...)
			cmd.Env = append(cmd.Env, "SHELL=/bin/sh")
			screen, err := pty.StartWithSize(cmd, &pty.Winsize{Rows: 31, Cols: 97})
			must(err)
			defer screen.Close()
			// Ending the program ends the read that waits for it.
			defer time.AfterFunc(time.Minute, func() { _ = cmd.Process.Kill() }).Stop()
			unread := ""
			// No typed line holds the text that is awaited, so its echo does not count.
			after := func(keys, want string) {
				t.Helper()
				_, err := screen.WriteString(keys)
				for buf := make([]byte, 4096); err == nil && !strings.Contains(unread, want); {
					var n int
					n, err = screen.Read(buf)
					unread += string(buf[:n])
				}
				if err != nil {
					t.Fatalf("after %q there is no %q: %v\n%s", keys, want, err, unread)
				}
				_, unread, _ = strings.Cut(unread, want)
			}
			after("", "leave with exit")
			after("PS1=prompt'>'\n", "prompt>")
			after("cat a.txt; rm a.txt\n", "as it was")
			after("stty size\n", "31 97")
			// Ctrl-C ends the shell's job and not the shell, however often.
			for range 2 {
				after("sh -c 'echo job $((6*7)); exec cat'\n", "job 42")
				after("\x03", "prompt>")
				after("echo status $?\n", "status 130")
			}
			after("exit 7\n", "exit 7")
			if _ = cmd.Wait(); cmd.ProcessState.ExitCode() != 7 {
				t.Errorf("got %v, want the shell's status, 7", cmd.ProcessState)
			}
			if got, err := os.ReadFile(file); string(got) != "as it is\n" {
				t.Errorf("the project's file holds %q (%v)", got, err)
			}
			if left, err := term.GetState(int(screen.Fd())); err == nil && *left != *usualState(t) {
				t.Errorf("the terminal was left as %+v", left)
			}
		})
	}
}

// usualState is that of a new terminal.
func usualState(t *testing.T) *term.State {
	outer, inner, err := pty.Open()
	if err != nil {
		t.Fatal(err)
	}
	defer outer.Close()
	defer inner.Close()
	state, err := term.GetState(int(inner.Fd()))
	if err != nil {
		t.Fatal(err)
	}
	return state
}
