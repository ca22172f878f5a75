//go:build host

package hosttest

import (
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// Screen is an interactive agent in a tmux server of its own.
type Screen struct {
	h      *Host
	socket string
}

// Open starts Claude Code in a terminal of that width and waits for its prompt.
func (h *Host) Open(columns int) *Screen {
	h.t.Helper()
	s := h.Terminal(columns, h.claude()...)
	s.Await("for shortcuts")
	return s
}

// Terminal starts a program in a terminal of that width. It is ended with the test.
func (h *Host) Terminal(columns int, argv ...string) *Screen {
	h.t.Helper()
	s := &Screen{h, filepath.Join(h.root, "tmux")}
	start := []string{"-f", "/dev/null", "new-session", "-d", "-P", "-F", "#{pane_pid}", "-x", strconv.Itoa(columns), "-y", "150"}
	pid, err := strconv.Atoi(strings.TrimSpace(s.tmux(append(start, argv...)...)))
	h.check(err)
	h.t.Cleanup(func() {
		h.Exec("tmux", "-S", s.socket, "kill-server")
		// Its last hooks write to folders that are about to be removed.
		if !eventually(5*time.Second, func() bool { return syscall.Kill(pid, 0) != nil }) {
			_ = syscall.Kill(pid, syscall.SIGKILL) // it may have just ended
		}
	})
	return s
}

func (s *Screen) tmux(args ...string) string {
	s.h.t.Helper()
	return s.h.Must(append([]string{"tmux", "-S", s.socket}, args...)...)
}

// Text is what the terminal shows and has scrolled away.
func (s *Screen) Text() string { return s.tmux("capture-pane", "-p", "-S", "-") }

// Styled is Text with the escape sequences that colour it.
func (s *Screen) Styled() string { return s.tmux("capture-pane", "-p", "-e", "-S", "-") }

// Submit types one line at the prompt and presses Enter.
func (s *Screen) Submit(line string) {
	s.h.t.Helper()
	before := s.Text()
	s.tmux("send-keys", "-l", "--", line)
	s.until("the typed "+line, func(text string) bool { return strings.Count(text, line) > strings.Count(before, line) })
	time.Sleep(300 * time.Millisecond) // an Enter on the heels of text is taken as part of a paste
	s.tmux("send-keys", "Enter")
}

// Press sends keys by tmux's names for them, such as Enter or Down.
func (s *Screen) Press(keys ...string) { s.tmux(append([]string{"send-keys"}, keys...)...) }

// Await waits for the text to appear and returns the whole screen.
func (s *Screen) Await(want string) string {
	s.h.t.Helper()
	return s.until(want, func(text string) bool { return strings.Contains(text, want) })
}

func (s *Screen) until(what string, shown func(string) bool) string {
	s.h.t.Helper()
	var text string
	if !eventually(patience/2, func() bool { text = s.Text(); return shown(text) }) {
		s.h.t.Fatalf("%q never appeared on this screen:\n%s", what, strings.TrimSpace(text))
	}
	return text
}

func eventually(limit time.Duration, holds func() bool) bool {
	for end := time.Now().Add(limit); time.Now().Before(end); time.Sleep(100 * time.Millisecond) {
		if holds() {
			return true
		}
	}
	return false
}
