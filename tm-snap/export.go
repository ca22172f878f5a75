package main

import (
	"maps"
	"slices"

	"timemachine/internal/base/fail"
	"timemachine/internal/base/words"
	"timemachine/internal/engine/checkout"
	"timemachine/internal/session/timeline"
	"timemachine/internal/ui/cli"
)

// maxSkipsShown bounds the skipped paths in the text; --json has them all.
const maxSkipsShown = 20

type exportCommand struct {
	Step   string `arg:"" name:"n" complete:"step,before,turn,now" help:"The step: 3, 3^ (before it), t2 (a turn), ID:3 or now."`
	Folder string `arg:"" name:"dir" help:"A new or empty folder outside the project."`
}

func (*exportCommand) Help() string {
	return `Bytes, modes, symlinks and empty folders are as they were. Ignored files and .git are not included.

Examples:
	tm export 3 ../step3           a copy to look around in
	tm -C ~/gone export 12 ~/gone  bring back a project whose folder is gone`
}

type exported struct {
	Step    string          `json:"step"`
	Dir     string          `json:"dir"`
	Files   int             `json:"files"`
	Bytes   int64           `json:"bytes"`
	Skipped []timeline.Skip `json:"skipped,omitempty"`
}

func (c *exportCommand) Run(env *cli.Env) error {
	if c.Folder == "" {
		return fail.Usage("the folder's name is empty").Hint("name a new or empty folder outside the project")
	}
	h, err := env.Open()
	if err != nil {
		return err
	}
	state, err := filesAt(env, h, c.Step)
	if err != nil {
		return err
	}
	result, err := checkout.Write(h.Store, state.Snapshot, c.Folder)
	if err != nil {
		return err
	}
	r := exported{Step: state.Name, Dir: result.Dir, Files: result.Files, Bytes: result.Bytes}
	skipped := state.Manifest().Skipped
	for _, path := range slices.Sorted(maps.Keys(skipped)) {
		r.Skipped = append(r.Skipped, timeline.Skip{Path: timeline.NewPath(string(path)), Reason: skipped[path]})
	}
	if env.JSON {
		return env.PrintJSON(r)
	}
	env.Printf("exported %s as of %s to %s\n", words.Count(r.Files, "file"), words.Escape(r.Step), words.Escape(r.Dir))
	listSkips(env, "not in the snapshot:", r.Skipped)
	return nil
}

func listSkips(env *cli.Env, label string, skips []timeline.Skip) {
	for i, skip := range skips {
		if i == maxSkipsShown {
			env.Printf("and %d more; --json lists them all\n", len(skips)-i)
			break
		}
		env.Printf("%s %s (%s)\n", env.Paint.Yellow(label), words.Escape(skip.Name()), words.Escape(skip.Reason))
	}
}
