package main

import (
	"context"
	"io"
	"os"
	"strings"

	"timemachine/internal/base/fail"
	"timemachine/internal/base/shell"
	"timemachine/internal/base/words"
	"timemachine/internal/engine/store"
	"timemachine/internal/session/event"
	"timemachine/internal/session/record"
	"timemachine/internal/session/timeline"
	"timemachine/internal/ui/cli"
)

// Run is tm run.
type Run struct{}

// TakesRest gives the words after "--" to the command.
func (Run) TakesRest() string { return "-- CMD..." }

// Help shows an example.
func (Run) Help() string {
	return `The command follows "--". Its output and exit status pass through. A single
word with spaces in it is a shell line.

Examples:
	tm run -- go test ./...       record a test run
	tm run -- 'make 2>&1 | tail'  record a shell line`
}

// Run runs the command between two snapshots.
func (Run) Run(env *cli.Env) error {
	if len(env.Rest) == 0 || strings.TrimSpace(env.Rest[0]) == "" {
		return fail.Usage("there is no command to run").Hint("put it after --, as in: %s", env.Command("run", "--", "go", "test", "./..."))
	}
	if env.Slash {
		if err := env.RequirePerson(); err != nil {
			return err
		}
	}
	st, session, err := env.Start()
	if err != nil {
		return err
	}
	defer st.StartDailyCleanup()
	cwd := store.Resolve(".")
	if _, inside := st.Rel(cwd); !inside {
		cwd = st.Root
	}
	// With --json, stdout is kept for the step.
	var stdout io.Writer = os.Stdout
	if env.JSON {
		stdout = os.Stderr
	}
	cmd := shell.NewProcess(env.Rest)
	var ran shell.Result
	r := record.Recorder{Store: st, Session: session}
	step, err := r.Command(context.Background(), cmd.Line, cwd, func() event.Outcome {
		ran = cmd.Run(cwd, os.Stdin, stdout, os.Stderr)
		return record.OutcomeOf(ran)
	})
	if err != nil {
		env.Warnf("the command ran, but recording it failed: %v", err)
	}
	if step != nil {
		if err := announce(env, step); err != nil {
			return err
		}
	}
	return fail.Status(ran.Exit)
}

func announce(env *cli.Env, step *timeline.Step) error {
	if step.SnapshotError != "" {
		env.Warnf("step %d has no snapshot: %s", step.N, step.SnapshotError)
	} else if env.Tree && !env.JSON {
		env.Warnf("step %d, %s changed", step.N, words.Count(step.FilesTotal, "file"))
	}
	if env.JSON {
		return env.PrintJSON(step)
	}
	return nil
}
