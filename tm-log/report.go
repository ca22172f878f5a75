package main

import (
	"context"
	"crypto/rand"
	"net/url"
	"os"
	"path/filepath"
	"runtime/debug"
	"strings"

	"timemachine/internal/base/fail"
	"timemachine/internal/base/words"
	"timemachine/internal/engine/snapshot"
	"timemachine/internal/ui/cli"
	"timemachine/internal/ui/report"
)

type reportCommand struct {
	Output  *string `short:"o" placeholder:"FILE" help:"Write the page to this file, or with - to stdout."`
	Prompts bool    `help:"Include what you typed to the agent, which is otherwise left out."`
}

// reportMemory is where the collector begins to work harder. Left alone, it lets the heap grow to twice what is in use.
const reportMemory = 140 << 20

func (*reportCommand) Help() string {
	return `The page holds the timeline, the test results, a map of the files, the net
change, each step's diff and the suspects of each failure. It makes no requests,
and secrets are masked.

Without -o it goes to stdout, or to a temporary file if that is a terminal or /tm.
-o replaces an earlier report, and no other file.

Examples:
	tm report -o ~/session.html             the latest session
	tm report --prompts -o ~/session.html   with your prompts
	tm report --session 1406 > /tmp/a.html  another one, through stdout`
}

func (c *reportCommand) Run(env *cli.Env) error {
	to, err := c.destination(env)
	if err != nil {
		return err
	}
	h, err := env.Open()
	if err != nil {
		return err
	}
	if h.Vacant != nil {
		return h.Vacant
	}
	debug.SetMemoryLimit(reportMemory)
	r, err := report.Build(context.Background(), h, c.Prompts)
	if err != nil {
		return err
	}
	if to == nil && env.JSON {
		return env.PrintJSON(r)
	}
	page, err := r.Page()
	if err != nil {
		return err
	}
	if to == nil {
		_, err = env.Out.Write(page)
		return err
	}
	if err := to.Save(page); err != nil || to.Stream {
		return err
	}
	return printSaved(env, r, to.Path, len(page), snapshot.Within(to.Path, h.Store.Root))
}

// destination is nil for stdout.
func (c *reportCommand) destination(env *cli.Env) (*report.Destination, error) {
	var name string
	switch {
	case c.Output == nil && !env.Slash && (!env.Terminal || env.JSON):
		return nil, nil
	case c.Output == nil:
		// Nobody can guess the name, so nobody can have put a link there.
		name = filepath.Join(os.TempDir(), "tm-report-"+strings.ToLower(rand.Text()[:10])+".html")
	case *c.Output == "":
		return nil, fail.Usage("-o needs a file's name").Hint("for example: %s", env.Command("report", "-o", "report.html"))
	case *c.Output == "-" && env.Slash:
		return nil, fail.Usage("a page cannot be shown here").Hint("leave out -o, or give it a file's name")
	case *c.Output == "-":
		return nil, nil
	default:
		name = *c.Output
	}
	// Under /tm no shell has expanded it.
	if rest, ok := strings.CutPrefix(name, "~/"); ok {
		home, err := os.UserHomeDir()
		if err != nil {
			return nil, err
		}
		name = home + "/" + rest
	}
	to, err := report.NewDestination(name)
	return &to, err
}

func printSaved(env *cli.Env, r *report.Report, path string, size int, inProject bool) error {
	if env.JSON {
		return env.PrintJSON(struct {
			Path    string `json:"path"`
			Bytes   int    `json:"bytes"`
			Session string `json:"session"`
			Steps   int    `json:"steps_total"`
			Cut     int    `json:"steps_cut"`
		}{path, size, r.Session, len(r.Steps), r.Cut})
	}
	env.Printf("Wrote the report of session %s (%s). Open it in a browser:\n%s\n",
		r.ShortID, words.Size(int64(size)), &url.URL{Scheme: "file", Path: path})
	if r.Cut > 0 {
		env.Printf("%s\n", env.Paint.Dim("The page cuts "+words.Count(r.Cut, "large step")+" short, and says how to see the rest."))
	}
	if inProject {
		env.Printf("%s\n", env.Paint.Dim("It is inside the project, so snapshots and git will see it unless it is ignored."))
	}
	return nil
}
