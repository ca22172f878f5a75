package main

import (
	"errors"
	"path/filepath"

	"timemachine/internal/base/disk"
	"timemachine/internal/base/fail"
	"timemachine/internal/base/words"
	"timemachine/internal/engine/store"
	"timemachine/internal/ui/cli"
)

type adoptCommand struct {
	Path string `arg:"" optional:"" name:"old-path" help:"Where the project was. Without it, list the histories whose folders are gone."`
	Yes  bool   `help:"Take the history over; without it, only list its sessions."`
}

func (*adoptCommand) Help() string {
	return `History follows a renamed project by itself. Use this where it could not, as after
a move to another disk. Sessions that were recorded here meanwhile are kept.

Examples:
	tm adopt                  list the histories whose folders are gone
	tm adopt ~/old/app --yes  make that one this project's`
}

// adoption is a line of the list, a preview or a result.
type adoption struct {
	store.Orphan
	Applied bool `json:"applied"`
}

func (c *adoptCommand) Run(env *cli.Env) error {
	switch {
	case env.Session != "":
		return fail.Usage("adopt works on whole projects").Hint("leave out --session")
	case c.Yes && c.Path == "":
		return fail.Usage("say which history to adopt").Hint("list them with: %s", env.Command("adopt"))
	case c.Yes:
		if err := env.RequirePerson(); err != nil {
			return err
		}
	}
	st, err := store.Open(env.Project())
	if err != nil && !errors.Is(err, store.ErrNone) {
		return err
	}
	if !disk.IsFolder(st.Root) {
		return fail.New("the project %s is not a folder", st.Root).Hint("check the path after -C")
	}
	if c.Path == "" {
		return listOrphans(env, st)
	}
	// A symlink at the old path may lead here.
	old, _ := filepath.Abs(c.Path)
	orphan, err := st.FindOrphan(old)
	if err != nil {
		if orphan, err = st.FindOrphan(store.Resolve(c.Path)); err != nil {
			return err
		}
	}
	if c.Yes {
		if err := st.Adopt(orphan.Root); errors.Is(err, disk.ErrBusy) {
			return fail.New("one of the two histories is in use: %w", err).Hint("try again when its snapshot or clean-up has finished")
		} else if err != nil {
			return err
		}
	}
	return adoption{orphan, c.Yes}.print(env, st)
}

func (a adoption) print(env *cli.Env, st *store.Store) error {
	if env.JSON {
		return env.PrintJSON(a)
	}
	verb := "would adopt"
	if a.Applied {
		verb = "adopted"
	}
	env.Printf("%s %s of %s into %s\n", verb, words.Count(len(a.Sessions), "session"), words.Escape(a.Root), words.Escape(st.Root))
	for _, id := range a.Sessions {
		env.Printf("  %s\n", words.Escape(id))
	}
	if !a.Applied {
		env.Printf("To go ahead: %s\n", env.Command("adopt", a.Root, "--yes"))
	}
	return nil
}

func listOrphans(env *cli.Env, st *store.Store) error {
	orphans := st.Orphans()
	if len(orphans) == 0 {
		return fail.New("there is no history to adopt: every other project is still in its place").Hint("list the projects with: %s", env.Command("du"))
	}
	for _, o := range orphans {
		if !env.JSON {
			env.Printf("%s\t%s\n", words.Escape(o.Root), words.Count(len(o.Sessions), "session"))
		} else if err := env.PrintJSON(adoption{Orphan: o}); err != nil {
			return err
		}
	}
	return nil
}
