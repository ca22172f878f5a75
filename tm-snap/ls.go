package main

import (
	"errors"
	"fmt"
	"io"

	"timemachine/internal/base/fail"
	"timemachine/internal/base/words"
	"timemachine/internal/engine/snapshot"
	"timemachine/internal/git/object"
	"timemachine/internal/session/history"
	"timemachine/internal/session/timeline"
	"timemachine/internal/ui/cli"
)

type lsCommand struct {
	Step  string   `arg:"" name:"n" complete:"step,before,turn,now" help:"The step: 3, 3^ (before it), t2 (a turn), ID:3 or now."`
	Paths []string `arg:"" optional:"" name:"path" help:"List only these files and folders."`
	Null  bool     `short:"z" help:"End each path with a NUL byte, and escape nothing."`
}

func (*lsCommand) Help() string {
	return `Paths are printed from the project's root, one a line.

Examples:
	tm ls 3 -- src                 the files in src at step 3
	tm ls now -z | xargs -0 wc -l  count the lines of every covered file`
}

// entry is a file as --json describes it.
type entry struct {
	timeline.Path
	// Mode is as git spells it, but with all of the file's permissions.
	Mode string `json:"mode"`
	Size int64  `json:"size"`
}

func newEntry(path string, f snapshot.File, size int64) entry {
	return entry{timeline.NewPath(path), fmt.Sprintf("%o", f.Mode&^0o777|object.Mode(f.Perm)), size}
}

func (c *lsCommand) Run(env *cli.Env) error {
	if c.Null && env.JSON {
		return fail.Usage("-z and --json are two forms of output").Hint("choose one")
	}
	h, err := env.Open()
	if err != nil {
		return err
	}
	paths, err := env.Paths(h.Store, c.Paths)
	if err != nil {
		return err
	}
	state, err := filesAt(env, h, c.Step)
	if err != nil {
		return err
	}
	for i, path := range paths {
		paths[i] = h.Store.Spell(path, state.Snapshot)
	}
	if !c.Null {
		env.Page()
	}
	err = state.Walk(paths, func(path string, f snapshot.File) error { return c.print(env, h.Store.DB, path, f) })
	if err != nil {
		return err
	}
	return checkListed(state, paths)
}

func (c *lsCommand) print(env *cli.Env, db *object.DB, path string, f snapshot.File) error {
	if env.JSON {
		size, err := db.Size(f.ID)
		if err != nil {
			return damaged(path, err)
		}
		return env.PrintJSON(newEntry(path, f, size))
	}
	line := words.Escape(path) + "\n"
	if c.Null && !readByPerson(env) {
		line = path + "\x00"
	}
	_, err := io.WriteString(env.Out, line)
	return err
}

// checkListed fails if a path that was asked for matched no file.
func checkListed(state *history.State, paths snapshot.Paths) error {
	found := errors.New("found")
	for _, path := range paths {
		if path == "" {
			continue
		}
		switch err := state.Walk(snapshot.Paths{path}, func(string, snapshot.File) error { return found }); {
		case err == nil:
			return absent(state, path)
		case !errors.Is(err, found):
			return err
		}
	}
	return nil
}
