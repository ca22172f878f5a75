package main

import (
	"slices"
	"strings"
	"time"

	"timemachine/internal/base/disk"
	"timemachine/internal/base/fail"
	"timemachine/internal/base/when"
	"timemachine/internal/base/words"
	"timemachine/internal/engine/store"
	"timemachine/internal/session/history"
	"timemachine/internal/session/timeline"
	"timemachine/internal/ui/cli"
	"timemachine/internal/ui/logview"
)

// treeLimit is how many steps a tree shows unless told otherwise.
const treeLimit = 30

type logCommand struct {
	All    bool     `short:"a" xor:"limit" help:"Draw every step, not just the last 30."`
	Limit  *int     `short:"n" xor:"limit" placeholder:"N" help:"Only the last N steps."`
	Branch string   `placeholder:"NAME" complete:"branch" help:"Only the steps that lead to this branch's last one."`
	Tool   []string `placeholder:"NAME" complete:"tool" help:"Only calls of these tools, in any letter case."`
	Failed bool     `help:"Only errors, denials, interruptions and failing tests."`
	Follow bool     `short:"f" help:"Keep showing new steps, until Ctrl-C."`
	Search *string  `short:"S" placeholder:"TEXT" help:"Only steps that added or removed this text."`

	Turns       bool    `help:"One row for each prompt, with the lines that it added and removed."`
	AllSessions bool    `help:"Every session of the project, as one history."`
	Since       *string `placeholder:"TIME" help:"Only from this time on: 12:00, yesterday, 2h or 2026-01-05 10:00."`
	Until       *string `placeholder:"TIME" help:"Only up to this time; a day alone is included."`

	since, until time.Time
}

func (*logCommand) TakesRest() string { return cli.RestPaths }

func (*logCommand) Help() string {
	return `Paths after "--" select the steps that changed or named them.

In a pipe, every step is one line of seven tab-separated fields: ID:N, time, kind, tool, status, test verdict and target. With --turns there are seven too: ID:tN, time, files, lines added, lines removed, standing and prompt.

Examples:
	tm log --turns --all-sessions          what the agent did, by prompt
	tm log --all-sessions --since 2d       every step of the last two days
	tm log --tool edit,write -- src        the edits in src
	tm log -S parseConfig                  who added or removed this name
	tm log --failed | tail -1 | tm show -  the latest failure`
}

func (c *logCommand) Run(env *cli.Env) error {
	limit := 0
	if c.Limit != nil {
		if limit = *c.Limit; limit < 1 {
			return fail.Usage("--limit cannot be %d", limit).Hint("give 1 or more, or use --all")
		}
	} else if env.Tree && !c.All && !c.Follow {
		limit = treeLimit
	}
	if err := c.check(env); err != nil {
		return err
	}
	if c.Follow {
		return c.follow(env, limit)
	}
	h, err := env.Open()
	if err != nil {
		return err
	}
	if h.Vacant != nil {
		return h.Vacant
	}
	filter, err := c.filter(env, h.Store)
	if err != nil {
		return err
	}
	unsearched := 0
	if filter.Text != "" {
		filter.Unsearched = func(*timeline.Step) { unsearched++ }
	}
	sessions := []*timeline.Session{h.Session}
	if c.AllSessions {
		if sessions, err = timeline.Begun(h.Store); err != nil {
			return err
		}
	}
	show := c.printSession
	if c.Turns {
		show = c.printTurns
	} else if c.AllSessions {
		show = c.printProject
	}
	found, err := show(env, h.Store, sessions, filter, limit)
	if unsearched > 0 {
		env.Warnf("%s could not be searched: the snapshots are gone", words.Count(unsearched, "step"))
	}
	if err != nil || found {
		return err
	}
	return c.nothingFound(env, h, filter)
}

func (c *logCommand) check(env *cli.Env) error {
	switch {
	case c.Search != nil && *c.Search == "":
		return fail.Usage("-S needs some text").Hint("quote it, as in: %s", env.Command("log", "-S", "max retries"))
	case c.AllSessions && (env.Session != "" || c.Branch != ""):
		return fail.Usage("--all-sessions takes neither --session nor --branch").Hint("each of those is about one session; leave out one or the other")
	case c.Follow && (c.AllSessions || c.Turns || c.Until != nil):
		return fail.Usage("--follow takes none of --all-sessions, --turns and --until").Hint("by itself it follows whichever session is latest")
	}
	var err error
	if c.Since != nil {
		c.since, err = when.Parse(*c.Since, time.Now())
	}
	if c.Until != nil && err == nil {
		if c.until, err = when.ParseEnd(*c.Until, time.Now()); err == nil && c.until.Before(c.since) {
			return fail.Usage("--until %q is earlier than --since %q", *c.Until, *c.Since).Hint("swap them")
		}
	}
	return err
}

// printSession shows the steps of the one session.
func (c *logCommand) printSession(env *cli.Env, st *store.Store, sessions []*timeline.Session, filter logview.Filter, limit int) (found bool, err error) {
	window, err := logview.Read(st, sessions[0], filter, limit)
	if err != nil || len(window.Steps) == 0 {
		return false, err
	}
	if !env.Tree {
		return true, printSteps(env, window.Steps)
	}
	c.page(env, limit)
	window.ReadPrompts(st)
	printLines(env, window.Tree(c.style(env)))
	return true, nil
}

func (c *logCommand) page(env *cli.Env, limit int) {
	if c.All || limit > treeLimit {
		env.Page()
	}
}

func (c *logCommand) style(env *cli.Env) logview.Style {
	all := slices.Concat([]string{"log", "--all"}, c.viewWords(), c.filterWords(env))
	if c.AllSessions {
		all = slices.Insert(all, 2, "--all-sessions")
	}
	return logview.Style{Paint: env.Paint, Columns: env.Columns, ShowAll: env.Spell(fail.TM(all...).In(env.Session))}
}

func (c *logCommand) viewWords() []string {
	if c.Turns {
		return []string{"--turns"}
	}
	return nil
}

func (c *logCommand) filter(env *cli.Env, st *store.Store) (filter logview.Filter, err error) {
	filter = logview.Filter{Branch: c.Branch, Tools: c.Tool, Failed: c.Failed, Since: c.since, Until: c.until}
	if c.Search != nil {
		filter.Text, filter.Unsearched = *c.Search, func(*timeline.Step) {}
	}
	if filter.Paths, err = env.Paths(st, env.Rest); err != nil || len(filter.Paths) == 0 || disk.Folding(st.Root) == nil {
		return filter, err
	}
	sessions, err := timeline.Sessions(st)
	filter.Paths = history.Spellings(st, filter.Paths, sessions...)
	return filter, err
}

func printSteps(env *cli.Env, steps []timeline.Step) error {
	for i := range steps {
		if err := printStep(env, &steps[i]); err != nil {
			return err
		}
	}
	return nil
}

func printStep(env *cli.Env, step *timeline.Step) error {
	if env.JSON {
		return env.PrintJSON(step)
	}
	verdict := ""
	if step.Test != nil {
		verdict = step.Test.Verdict
	}
	printFields(env, step.Ref(), timestamp(step.Time), string(step.Kind), step.Tool, string(step.Status), verdict, step.Target)
	for _, repo := range step.LostRepos { // scripts count on the fields, so this goes beside them
		env.Warnf("%s lost at step %s: no undo or restore brings a repository back", repo.Name(), step.Ref())
	}
	return nil
}

// filterWords gives the filter back as arguments.
func (c *logCommand) filterWords(env *cli.Env) (words []string) {
	if c.Branch != "" {
		words = append(words, "--branch", c.Branch)
	}
	if len(c.Tool) > 0 {
		words = append(words, "--tool", strings.Join(c.Tool, ","))
	}
	if c.Failed {
		words = append(words, "--failed")
	}
	if c.Since != nil {
		words = append(words, "--since", *c.Since)
	}
	if c.Until != nil {
		words = append(words, "--until", *c.Until)
	}
	if c.Search != nil && strings.HasPrefix(*c.Search, "-") {
		words = append(words, "--search="+*c.Search) // on its own it would read as a flag
	} else if c.Search != nil {
		words = append(words, "-S", *c.Search)
	}
	if len(env.Rest) > 0 {
		words = append(append(words, "--"), env.Rest...)
	}
	return words
}
