package main

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"timemachine/internal/base/fail"
	"timemachine/internal/base/words"
	"timemachine/internal/engine/settings"
	"timemachine/internal/engine/store"
	"timemachine/internal/ui/cli"
	"timemachine/internal/upkeep/quota"
)

const shownFiles = 10

type duCommand struct{}

// usage is what tm du --json prints. Sessions and Files are those of the project at Root.
type usage struct {
	Projects []projectUsage  `json:"projects"`
	Limit    int64           `json:"limit"`
	Root     string          `json:"root"`
	Sessions []quota.Session `json:"sessions,omitempty"`
	Files    []quota.File    `json:"files,omitempty"`
	// Kept is the bytes of the copies of ignored files.
	Kept int64 `json:"kept_ignored,omitempty"`
}

type projectUsage struct {
	Root  string `json:"root"`
	Store string `json:"store"`
	Bytes int64  `json:"bytes"`
}

func (*duCommand) Help() string {
	return `Examples:
	tm du                    by project, session and file
	tm du -C ~/other --json  another project, for a script`
}

func (c *duCommand) Run(env *cli.Env) error {
	ctx := context.Background()
	s, root := env.Project()
	projects, err := weighProjects(s)
	if err != nil {
		return err
	}
	u := usage{Projects: projects, Limit: s.MaxStoreSize, Root: root}
	if st, err := store.Open(s, root); err == nil {
		u.Kept = store.SizeUnder(st.Path(store.KeptName, "objects"))
		if u.Sessions, err = quota.Sessions(ctx, st); err == nil {
			u.Files, err = quota.Heaviest(ctx, st, shownFiles)
		}
		if err != nil {
			return fail.New("cannot weigh the snapshots: %w", err).Hint("look for damage with: %s", env.Command("verify"))
		}
	} else if !errors.Is(err, store.ErrNone) {
		return err
	}
	if env.JSON {
		return env.PrintJSON(u)
	}
	u.print(env)
	return nil
}

func weighProjects(s settings.Settings) ([]projectUsage, error) {
	entries, err := os.ReadDir(s.StoreDir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fail.New("cannot list the stores: %w", err).Hint("check the storeDir setting")
	}
	projects := []projectUsage{}
	for _, e := range entries {
		dir := filepath.Join(s.StoreDir, e.Name())
		if root, err := store.RootOf(dir); err == nil && e.IsDir() {
			projects = append(projects, projectUsage{root, dir, store.Size(&store.Store{Dir: dir})})
		}
	}
	slices.SortStableFunc(projects, func(a, b projectUsage) int { return cmp.Compare(b.Bytes, a.Bytes) })
	return projects, nil
}

func (u usage) print(env *cli.Env) {
	if len(u.Projects) == 0 && len(u.Sessions) == 0 {
		env.Printf("Nothing has been recorded.\n")
		return
	}
	row := func(bytes int64, text, note string) {
		if note != "" {
			note = "  " + env.Paint.Dim(words.Escape(note))
		}
		env.Printf("%11s  %s%s\n", words.Size(bytes), words.Escape(text), note)
	}
	env.Printf("%s (limit %s each)\n", env.Paint.Bold("Projects"), words.Size(u.Limit))
	for _, p := range u.Projects {
		var notes []string
		if p.Root == u.Root {
			notes = append(notes, "this project")
		}
		if p.Bytes > u.Limit {
			notes = append(notes, "over the limit")
		}
		row(p.Bytes, p.Root, strings.Join(notes, ", "))
	}
	if len(u.Sessions) > 0 {
		env.Printf("\n%s (shared content counts in each)\n", env.Paint.Bold("Sessions"))
	}
	for _, s := range u.Sessions {
		row(s.Bytes, s.ID, words.Count(s.Steps, "step"))
	}
	if u.Kept > 0 {
		env.Printf("\n%s\n", env.Paint.Bold("Ignored files"))
		row(u.Kept, "kept copies", "")
	}
	if len(u.Files) > 0 {
		env.Printf("\n%s (each as the .tmignore line that would stop it)\n", env.Paint.Bold("Largest files"))
	}
	for _, f := range u.Files {
		row(f.Bytes, f.Ignore, words.Count(f.Versions, "version"))
	}
}
