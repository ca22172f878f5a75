package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"syscall"
	"time"

	"timemachine/internal/base/fail"
	"timemachine/internal/base/program"
	"timemachine/internal/base/words"
	"timemachine/internal/cause/prove"
	"timemachine/internal/ui/cli"
)

const (
	// promptWait is how long /tm holds the prompt for a proof.
	promptWait = 4 * time.Second
	stopWait   = 10 * time.Second
	// inheritedLock is the descriptor by which a detached proof holds the job until it exits.
	inheritedLock = 3
	shownProgress = 8
)

// detach starts this same command in a session of its own, out of reach of the host's timeout.
func detach(env *cli.Env, job prove.Job, lock *os.File) error {
	self, err := program.Self()
	if err != nil {
		return err
	}
	output, err := job.CreateOutput()
	if err != nil {
		return err
	}
	defer output.Close()
	args, end := os.Args[1:], slices.Index(os.Args[1:], "--")
	if end < 0 {
		end = len(args)
	}
	cmd := exec.Command(self, slices.Concat(args[:end], []string{"--detached"}, args[end:])...)
	cmd.Stdout, cmd.Stderr, cmd.ExtraFiles = output, output, []*os.File{lock}
	cmd.Dir, cmd.Env = ".", os.Environ() // the same arguments need the same folder, even a deleted one
	ended, err := program.Detach(cmd)
	if err != nil {
		return fmt.Errorf("start the proof: %w", err)
	}
	select {
	case <-ended: // the job has its status
		return printResult(env, job.Collect())
	case <-time.After(promptWait):
		return printProgress(env, job)
	}
}

// proveDetached is the process that detach starts.
func (c *whyCommand) proveDetached(env *cli.Env) error {
	syscall.CloseOnExec(inheritedLock)
	if err := env.RequirePerson(); err != nil {
		return err
	}
	st, err := env.OpenStore()
	if err != nil {
		return err
	}
	job := prove.JobOf(st)
	e, err := c.prepare(env)
	if err == nil {
		defer e.setup.Close()
		err = c.conduct(env, e, job)
	}
	return errors.Join(err, job.Finish(fail.Code(err)))
}

// reportDetached tells of a proof that is running, or of one that has ended unseen.
func reportDetached(env *cli.Env, job prove.Job) (told bool, err error) {
	if job.Running() {
		return true, printProgress(env, job)
	}
	result := job.Collect()
	if result == nil {
		return false, nil
	}
	if result.Finished && !env.JSON {
		env.Printf("%s\n\n", env.Paint.Dim("The proof in the background ended "+words.Ago(result.Time)+"."))
	}
	return true, printResult(env, result)
}

func printResult(env *cli.Env, result *prove.Result) error {
	if result == nil || !result.Finished {
		return fail.New("the proof was cut off").Hint("start it again to go on: the results so far are cached")
	}
	env.Printf("%s", result.Output) // escaped when it was first printed
	return fail.Status(result.Status)
}

func printProgress(env *cli.Env, job prove.Job) error {
	lines := job.Progress()
	if env.JSON {
		return env.PrintJSON(map[string]any{"running": true, "progress": lines})
	}
	env.Printf("The proof goes on in the background.\n")
	for _, line := range lines[max(0, len(lines)-shownProgress):] {
		env.Printf("    %s\n", fitted(env, 4, line))
	}
	env.Printf("\nFor its progress or result: %s\nTo end it: %s\n", words.Escape(env.Command("why", "--prove")), words.Escape(env.Command("why", "--stop")))
	return nil
}

func stopProof(env *cli.Env, job prove.Job) error {
	if !job.Running() {
		return fail.New("no proof is running in this project")
	}
	ctx, cancel := context.WithTimeout(context.Background(), stopWait)
	defer cancel()
	if err := job.Stop(ctx); err != nil {
		return fail.New("the proof has not stopped yet: %w", err).Hint("try again in a moment")
	}
	if env.JSON {
		return env.PrintJSON(map[string]bool{"stopped": true})
	}
	env.Printf("Stopped the proof. The results so far are cached.\n")
	return nil
}
