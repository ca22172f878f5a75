package shell

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"os/signal"
	"strings"
	"sync"
	"syscall"
	"time"
)

// The statuses that a shell gives for the same events.
const (
	exitCannotRun = 126
	exitNotFound  = 127
	exitSignal    = 128
)

// strayWait is how long a child left in the background may keep the output open.
const strayWait = time.Second

// Process is a program with its arguments.
type Process struct {
	// Line runs the same thing in a shell.
	Line string
	argv []string
}

// Result is how a command ended.
type Result struct {
	Exit        int
	Interrupted bool
	Output      string
	Took        time.Duration
}

// NewProcess takes words as they are, unless there is just one that only a shell can run.
func NewProcess(words []string) Process {
	if _, err := exec.LookPath(words[0]); len(words) == 1 && err != nil && strings.ContainsAny(words[0], " \t\n|&;<>") {
		return Process{Line: words[0], argv: []string{Program(), "-c", words[0]}}
	}
	return Process{Line: Join(words), argv: words}
}

// Program names the program that runs shell lines.
func Program() string {
	if _, err := exec.LookPath("bash"); err == nil {
		return "bash"
	}
	return "/bin/sh"
}

// Run passes the command's streams through and outlives a signal that ends it,
// so that the caller can still record what it did.
func (c Process) Run(dir string, stdin io.Reader, stdout, stderr io.Writer) Result {
	var output Output
	cmd := exec.Command(c.argv[0], c.argv[1:]...)
	cmd.Dir, cmd.Stdin, cmd.WaitDelay = dir, stdin, strayWait
	cmd.Stdout, cmd.Stderr = io.MultiWriter(&output, stdout), io.MultiWriter(&output, stderr)

	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGINT, syscall.SIGQUIT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGPIPE)
	defer close(signals)
	defer signal.Stop(signals)

	start := time.Now()
	if err := cmd.Start(); err != nil {
		fmt.Fprintf(cmd.Stderr, "tm: %v\n", err)
		if errors.Is(err, exec.ErrNotFound) || errors.Is(err, fs.ErrNotExist) {
			return Result{Exit: exitNotFound, Output: output.String()}
		}
		return Result{Exit: exitCannotRun, Output: output.String()}
	}
	go func() {
		for sig := range signals {
			// The terminal sends the others to the command itself.
			if sig == syscall.SIGTERM || sig == syscall.SIGHUP {
				_ = cmd.Process.Signal(sig)
			}
		}
	}()
	_ = cmd.Wait() // the status says it all
	result := Result{Exit: cmd.ProcessState.ExitCode(), Output: output.String(), Took: time.Since(start)}
	if status, ok := cmd.ProcessState.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		sig := status.Signal()
		result.Exit, result.Interrupted = exitSignal+int(sig), sig == syscall.SIGINT || sig == syscall.SIGTERM || sig == syscall.SIGHUP
	}
	return result
}

// keep is how much is held of each end of an output, in bytes.
const keep = 16 << 20

// Output collects merged streams in bounded memory. Of a huge one it keeps the
// start, where errors begin, and the end, where summaries are.
type Output struct {
	mu         sync.Mutex
	head, tail []byte
	dropped    int
}

// Write implements io.Writer.
func (o *Output) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	n := min(len(p), keep-len(o.head))
	o.head, o.tail = append(o.head, p[:n]...), append(o.tail, p[n:]...)
	if extra := len(o.tail) - keep; extra > keep {
		o.dropped += extra
		o.tail = o.tail[:copy(o.tail, o.tail[extra:])]
	}
	return len(p), nil
}

// String returns the output, with any gap marked as the host marks its own.
func (o *Output) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.dropped == 0 {
		return string(o.head) + string(o.tail)
	}
	return fmt.Sprintf("%s\n\n... [%d characters truncated] ...\n\n%s", o.head, o.dropped, o.tail)
}
