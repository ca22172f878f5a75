package cli

import (
	"io"
	"os"
	"os/exec"
	"os/signal"
	"strings"
)

type pager struct {
	process *exec.Cmd
	input   io.WriteCloser
}

// Page sends the rest of Out through PAGER, or less if that is unset. It does
// nothing unless a person is reading on a terminal.
func (e *Env) Page() {
	if !e.Terminal || e.Slash || e.JSON || e.pager != nil {
		return
	}
	line, chosen := os.LookupEnv("PAGER")
	if !chosen {
		line = "less -FRX"
	}
	words := strings.Fields(line)
	if len(words) == 0 || line == "cat" {
		return
	}
	// The shell would start even without the program, and the output be lost.
	if _, err := exec.LookPath(words[0]); err != nil && !strings.ContainsAny(words[0], `='"$~\`) {
		if chosen {
			e.Warnf("PAGER names %q, which is not installed", words[0])
		}
		return
	}
	started, err := startPager(line)
	if err != nil {
		e.Warnf("cannot start the pager: %v", err)
		return
	}
	e.Flush()
	e.pager, e.sink.to = started, started.input
	if isTerminal(os.Stderr) {
		e.Err = started.input // or the pager would draw over warnings
	}
}

func startPager(line string) (*pager, error) {
	process := exec.Command("/bin/sh", "-c", line)
	process.Stdout, process.Stderr = os.Stdout, os.Stderr
	if _, set := os.LookupEnv("LESS"); !set {
		process.Env = append(os.Environ(), "LESS=FRX") // so that a plain PAGER=less shows colour
	}
	input, err := process.StdinPipe()
	if err != nil {
		return nil, err
	}
	if err := process.Start(); err != nil {
		return nil, err
	}
	// Ctrl-C now belongs to the pager. Dying of it would leave the pager and the
	// shell fighting over the terminal.
	signal.Notify(make(chan os.Signal, 1), os.Interrupt)
	return &pager{process: process, input: input}, nil
}

func (e *Env) waitForPager() {
	if e.pager == nil {
		return
	}
	// However the pager ends, it has had the terminal to say so.
	_ = e.pager.input.Close()
	_ = e.pager.process.Wait()
	e.pager, e.Err = nil, os.Stderr
}
