package isolate

import (
	"context"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"time"

	"timemachine/internal/base/fail"
	"timemachine/internal/base/shell"
	"timemachine/internal/engine/store"
)

// endWait is how long the helper has to end its tree, and a stray to let go of the output.
const endWait = 5 * time.Second

// job is what the helper is sent.
type job struct {
	Mounts           *mounts // nil for a copy
	Shell, Dir, Line string
	// Guard is nil for an overlay, and where the system has none.
	Guard *guard
	// Temp is a folder that the helper makes for the run, if needed. Links are the symlinks to make in it.
	Temp  string
	Links map[string]string
	Env   []string
	// Attached is the option, and Terminal says that the helper has a terminal to hand to the command.
	Attached, Terminal bool
}

// launch runs a job under a helper, which is this program again. The helper ends
// the command's tree when the pipe that brought the job closes, as it also does
// when we are killed. It shares the lock on held, so no sweep comes before that.
func launch(ctx context.Context, j job, held *store.Scratch, timeout time.Duration) (Result, error) {
	program, attr, err := helperProcess(j.Mounts)
	if err != nil {
		return Result{}, err
	}
	orders, lifeline, err := os.Pipe()
	if err != nil {
		return Result{}, err
	}
	defer lifeline.Close()
	complaints, complaint, err := os.Pipe()
	if err != nil {
		orders.Close()
		return Result{}, err
	}
	defer complaints.Close()

	if j.Attached && ctx.Err() == nil {
		ctx = context.WithoutCancel(ctx) // from here on, signals are the command's
	}
	limited, cancel := ctx, func() {}
	if timeout > 0 {
		limited, cancel = context.WithTimeout(ctx, timeout)
	}
	defer cancel()
	var output shell.Output
	var cut bool
	cmd := exec.CommandContext(limited, program)
	cmd.Args, cmd.Dir, cmd.SysProcAttr = []string{helperName}, "/", attr
	cmd.Stdout, cmd.Stderr, cmd.ExtraFiles = &output, &output, []*os.File{orders, complaint, held.Lock}
	cmd.WaitDelay, cmd.Cancel = endWait, func() error {
		cut = true
		return lifeline.Close()
	}
	var attached *attachment
	if j.Attached {
		if attached, err = attach(cmd); err != nil {
			orders.Close()
			complaint.Close()
			return Result{}, err
		}
		defer attached.close()
		j.Terminal = attr.Setctty
	}
	start := time.Now()
	err = cmd.Start()
	orders.Close()
	complaint.Close()
	if err != nil {
		if limited.Err() != nil {
			return Result{Exit: exitKilled, TimedOut: ctx.Err() == nil}, ctx.Err()
		}
		return Result{}, fmt.Errorf("the system refused to start the isolated process: %w", errors.Unwrap(err))
	}
	sender := gob.NewEncoder(lifeline)
	_ = sender.Encode(j) // a helper that got no job complains
	if attached != nil {
		running, ended := context.WithCancel(ctx)
		defer ended()
		go attached.relay(running, sender, func() { lifeline.Close() })
	}
	_ = cmd.Wait() // the status says it all
	result := Result{Exit: cmd.ProcessState.ExitCode(), Output: output.String(), Took: time.Since(start)}
	if cut {
		result.Exit, result.TimedOut = exitKilled, ctx.Err() == nil
		return result, ctx.Err()
	}
	if said, _ := io.ReadAll(complaints); len(said) > 0 {
		return result, fail.New("%s", said)
	}
	if result.Exit < 0 {
		return result, fail.New("the isolated process was ended from outside (%s)", cmd.ProcessState)
	}
	return result, nil
}
