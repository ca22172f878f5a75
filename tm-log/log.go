package main

import (
	"strings"

	"timemachine/internal/base/disk"
	"timemachine/internal/base/fail"
	"timemachine/internal/base/shell"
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
}

func (*logCommand) TakesRest() string { return cli.RestPaths }

func (*logCommand) Help() string {
	return `Paths after "--" select the steps that changed or named them.

In a pipe, every step is one line of seven tab-separated fields: ID:N, time, kind, tool, status, test verdict and target.

Examples:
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
	if c.Search != nil && *c.Search == "" {
		return fail.Usage("-S needs some text").Hint("quote it, as in: %s", env.Command("log", "-S", "max retries"))
	}
	if c.Follow {
		return c.follow(env, limit)
	}
	h, err := env.Open()
	if err != nil {
		return err
	}
	filter, err := c.filter(env, h.Store)
	if err != nil {
		return err
	}
	unsearched := 0
	if filter.Text != "" {
		filter.Unsearched = func(*timeline.Step) { unsearched++ }
	}
	window, err := logview.Read(h.Store, h.Session, filter, limit)
	if unsearched > 0 {
		env.Warnf("%s could not be searched: the snapshots are gone", words.Count(unsearched, "step"))
	}
	switch {
	case err != nil:
		return err
	case len(window.Steps) == 0 && filter.IsZero():
		return fail.New("session %s has no step that can be read", h.Session.ID).Hint("list the sessions with: %s", env.Command("sessions"))
	case len(window.Steps) == 0:
		return fail.New("no step of session %s matches %s", h.Session.ID, shell.Join(c.filterWords(env))).
			Hint("see them all with: %s", showAll(env, nil))
	case env.Tree:
		if c.All || limit > treeLimit {
			env.Page()
		}
		printLines(env, window.Tree(logview.Style{Paint: env.Paint, Columns: env.Columns, ShowAll: showAll(env, c.filterWords(env))}))
		return nil
	}
	for i := range window.Steps {
		if err := printStep(env, &window.Steps[i]); err != nil {
			return err
		}
	}
	return nil
}

func (c *logCommand) filter(env *cli.Env, st *store.Store) (filter logview.Filter, err error) {
	filter = logview.Filter{Branch: c.Branch, Tools: c.Tool, Failed: c.Failed}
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

func showAll(env *cli.Env, filter []string) string {
	return env.Spell(fail.TM(append([]string{"log", "--all"}, filter...)...).In(env.Session))
}
