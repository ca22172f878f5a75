package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strconv"
	"strings"
	"time"

	"timemachine/internal/base/fail"
	"timemachine/internal/ui/cli"
	"timemachine/internal/ui/term"
)

const (
	// patience is how long a pipe may stay silent. A parent often hands down one that it never writes to.
	patience = 2 * time.Second
	// maxPipedLine is far more than the longest record of one step.
	maxPipedLine = 16 << 20
)

// badPipe reports stdin that holds no steps, and says what it should hold.
func badPipe(format string, a ...any) error {
	return fail.Usage(format, a...).Hint(`pipe in lines of "%s" or "%s"`, fail.TM("log").Piped(), fail.TM("log", "--json").Piped())
}

// piped is the steps on stdin; it is zero if there are none.
type piped struct {
	session string
	steps   map[int]bool
}

// readPiped reads stdin if it is a pipe or a file, or if asked to wait for it.
func readPiped(env *cli.Env, wait bool) (piped, error) {
	info, err := os.Stdin.Stat()
	if err != nil || !wait && (env.Slash || !info.Mode().IsRegular() && info.Mode()&fs.ModeNamedPipe == 0) {
		return piped{}, nil
	}
	if info.Mode()&fs.ModeCharDevice != 0 {
		return piped{}, badPipe(`"-" stands for steps on stdin, but nothing is piped in`)
	}
	in := bufio.NewReader(os.Stdin)
	if !wait && !speaks(in) {
		env.Warnf("nothing came on stdin in %s, so this is the whole session; to wait for steps, use: %s", patience, env.Command("why", "-"))
		return piped{}, nil
	}
	return parsePiped(in)
}

// speaks reports whether in has input, or its end, in time. If not, it must not be read again.
func speaks(in *bufio.Reader) bool {
	ready := make(chan struct{})
	go func() {
		_, _ = in.Peek(1) // the next read meets the same error
		close(ready)
	}()
	select {
	case <-ready:
		return true
	case <-time.After(patience):
		return false
	}
}

func parsePiped(in *bufio.Reader) (p piped, err error) {
	for {
		r, _, err := in.ReadRune()
		if errors.Is(err, io.EOF) {
			return p, nil
		} else if err != nil {
			return p, fmt.Errorf("read the steps on stdin: %w", err)
		}
		if !strings.ContainsRune("\ufeff \t\r\n", r) {
			if _ = in.UnreadRune(); r == '{' {
				err = p.readJSON(in)
			} else {
				err = p.readLines(in)
			}
			return p, err
		}
	}
}

func (p *piped) readJSON(in io.Reader) error {
	for decoder := json.NewDecoder(in); ; {
		var record struct {
			Session string
			N       *int
		}
		if err := decoder.Decode(&record); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil || record.N == nil {
			return badPipe("stdin holds JSON that is not a step")
		}
		if err := p.add(record.Session, *record.N); err != nil {
			return err
		}
	}
}

func (p *piped) readLines(in io.Reader) error {
	lines := bufio.NewScanner(in)
	lines.Buffer(nil, maxPipedLine)
	for lines.Scan() {
		line := string(bytes.TrimSpace(lines.Bytes()))
		if line == "" {
			continue
		}
		ref, _, _ := strings.Cut(line, "\t")
		session, number, found := strings.Cut(ref, ":")
		if !found {
			session, number = "", ref
		}
		n, err := strconv.Atoi(number)
		if err != nil || n < 0 {
			return badPipe("stdin does not hold a step: %q", term.Fit(line, 60))
		}
		if err := p.add(session, n); err != nil {
			return err
		}
	}
	if err := lines.Err(); err != nil {
		return badPipe("read the steps on stdin: %w", err)
	}
	return nil
}

func (p *piped) add(session string, n int) error {
	if p.steps == nil {
		p.session, p.steps = session, map[int]bool{}
	}
	if session != p.session {
		return fail.Usage("stdin holds steps of two sessions, %q and %q", p.session, session).Hint("pipe in one session's steps")
	}
	p.steps[n] = true
	return nil
}
