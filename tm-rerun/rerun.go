package main

import (
	"context"
	"os"
	"strconv"
	"strings"
	"time"

	"timemachine/internal/agent/agents"
	"timemachine/internal/agent/claude"
	"timemachine/internal/base/fail"
	"timemachine/internal/base/words"
	"timemachine/internal/cause/rerun"
	"timemachine/internal/session/history"
	"timemachine/internal/session/timeline"
	"timemachine/internal/ui/cli"
	"timemachine/internal/ui/term"
	"timemachine/internal/ui/verbs"
)

type rerunCommand struct {
	Step     string        `arg:"" placeholder:"N" complete:"step" help:"The step to run again; - reads it from stdin."`
	Write    bool          `help:"Allow a call that can change files or act on its own."`
	Isolated bool          `help:"Run a Bash step against the files as it found them, away from the project."`
	Yes      bool          `help:"With --isolated: run it; without this, only preview."`
	Copy     bool          `help:"With --isolated: use a temporary copy, not an overlay."`
	Network  bool          `help:"With --isolated: leave the network on."`
	Link     []string      `placeholder:"PATH" sep:"none" help:"With --isolated: link this dependency into a copy instead of copying it."`
	Timeout  time.Duration `placeholder:"DURATION" help:"With --isolated: end the command after this long."`
}

func (*rerunCommand) Help() string {
	return `Says whether the result is identical, and if not, lists the lines that changed. Timings alone are no change. A shell can rerun only Bash steps; /tm rerun works for any tool.

Examples:
	tm rerun 4                   a step that only reads
	tm rerun 7 --write           any command, in the project as it is now
	tm rerun 7 --isolated --yes  against the files as step 7 found them`
}

func (c *rerunCommand) Run(env *cli.Env) error {
	if err := c.checkFlags(); err != nil {
		return err
	}
	if env.Slash && os.Getenv(verbs.ReplyVariable) != "" {
		return finishInHost(env)
	}
	name, err := env.Step(c.Step)
	if err != nil {
		return err
	}
	h, err := env.Open()
	if err != nil {
		return err
	}
	job, err := rerun.Find(h, name, agents.Of)
	if err != nil {
		return err
	}
	// Only Claude Code makes a call when asked, and only of its own tools.
	_, claudes := agents.Of(job.Step).(claude.Adapter)
	viaHost := env.Slash && claudes && agents.Caller().Host == ""
	switch step := job.Step; {
	case job.Session.Pulled() && (!c.Isolated || step.Action != timeline.Shell):
		return fail.Refused("step %d (%s %s) is someone else's; nothing was run", step.N, step.Tool, term.Fit(step.Target, 60)).
			Hint("a shell command of a pulled session runs only away from the project: %s", again(env, h, job, "--isolated"))
	case step.Action != timeline.Shell && !claudes:
		return fail.New("step %d is a call of %s, and only the shell commands of %s can be run again", step.N, step.Tool, agents.Title(step.Host)).
			Hint("see what it did with: %s", fail.TM("show", step.Ref()))
	case step.Action != timeline.Shell && c.Isolated:
		return fail.New("step %d is a call of %s, and only a Bash step can run in isolation", step.N, step.Tool).
			Hint("to run it on the project as it is now, type in Claude Code: %s", inHost(env, h, job))
	case step.Action != timeline.Shell && !viaHost:
		return fail.New("step %d is a call of %s, and a shell can rerun only Bash steps", step.N, step.Tool).
			Hint("type in Claude Code: %s", inHost(env, h, job))
	case c.Isolated:
		return c.isolated(env, h, job, name)
	case job.Acts() && !c.Write:
		refusal := fail.Refused("step %d (%s %s) can change files or act on its own; nothing was run", step.N, step.Tool, term.Fit(step.Target, 60)).
			Hint("to run it in the project as it is now: %s", again(env, h, job, "--write"))
		if step.Action == timeline.Shell {
			refusal = refusal.Hint("to run it on the files as it found them, away from the project: %s", again(env, h, job, "--isolated"))
		}
		return refusal
	}
	if err := mayRun(env, h, name); err != nil {
		return err
	}
	if viaHost {
		return askHost(env, job)
	}
	report, err := job.Live(context.Background(), h.Own())
	return show(env, job, report, err)
}

func (c *rerunCommand) checkFlags() error {
	switch {
	case c.Isolated && c.Write:
		return fail.Usage("--write runs in the project and --isolated away from it").Hint("choose one")
	case !c.Isolated && (c.Copy || c.Network || len(c.Link) > 0 || c.Timeout != 0):
		return fail.Usage("--copy, --network, --link and --timeout are for a run in isolation").Hint("add --isolated")
	case c.Timeout < 0:
		return fail.Usage("--timeout cannot be negative").Hint("give a length such as 90s or 5m")
	}
	return nil
}

// mayRun holds a real run to a person, and to a step that is not in doubt.
func mayRun(env *cli.Env, h *history.History, name string) error {
	if err := env.RequirePerson(); err != nil {
		return err
	}
	live, err := h.Ambiguous()
	if err != nil || len(live) == 0 || strings.Contains(name, ":") {
		return err
	}
	refusal := fail.Refused("%s are live in this project, so it is not clear whose step is meant; nothing was run", words.Count(len(live), "session"))
	for _, session := range live {
		refusal = refusal.Hint("for that of session %s, add: --session %[1]s", session.ID)
	}
	return refusal
}

// again is the command that reruns the same step with other flags.
func again(env *cli.Env, h *history.History, job *rerun.Job, flags ...string) string {
	words := []string{"rerun", strconv.Itoa(job.Step.N)}
	if live, _ := h.Ambiguous(); len(live) > 0 || env.Session != "" || job.Session.ID != h.Session.ID {
		words = append(words, "--session", job.Session.ID)
	}
	return env.Command(append(words, flags...)...)
}

// inHost is the command that has Claude Code make the call. From a shell it names
// the session, since the same number is another step in any other.
func inHost(env *cli.Env, h *history.History, job *rerun.Job) string {
	if env.Slash && agents.Caller().Host == "" {
		return again(env, h, job)
	}
	return "/tm rerun " + history.Brief(h.Store, job.Step.Ref())
}
