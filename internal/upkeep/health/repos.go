package health

import (
	"path/filepath"
	"slices"
	"strings"

	"timemachine/internal/base/disk"
	"timemachine/internal/base/vcs"
	"timemachine/internal/engine/repos"
	"timemachine/internal/session/timeline"
)

// checkLostRepos also finds a loss that no snapshot has met yet.
func (c *checkup) checkLostRepos() {
	known := repos.Load(c.store.ReposFile())
	known.Check(c.Root)
	if slices.ContainsFunc(known.Lost, repos.Repo.IsGit) {
		c.Ignoring = []string{"what a lost repository ignored"}
	}
	paths := known.News()
	if len(paths) == 0 {
		return
	}
	for _, path := range paths {
		c.LostRepos = append(c.LostRepos, timeline.NewPath(path))
	}
	c.warn("lost_repo", "removed or replaced: "+strings.Join(paths, ", ")+"; no snapshot holds a repository, so no undo or restore brings one back",
		"move it back, or get its history from a remote or a backup",
		"to drop this warning, and start storing the files that it ignored, delete "+c.store.ReposFile())
}

// checkOtherSystems says whose rules are read where the project is not git's alone.
func (c *checkup) checkOtherSystems() {
	top, systems := vcs.Find(c.Root, c.store.Settings.Home)
	if len(systems) > 0 || len(c.Ignoring) > 0 {
		c.Ignoring = append([]string{".gitignore", ".tmignore"}, c.Ignoring...)
	}
	for _, s := range systems {
		if s.Ignores == "" || !disk.Exists(filepath.Join(top, s.Ignores)) {
			continue
		}
		c.NotRead = append(c.NotRead, s.Ignores)
		if !disk.Exists(filepath.Join(c.Root, ".tmignore")) {
			c.warn("unread_ignore_file", s.Ignores+" is not read, so the files that it names are stored; only .gitignore and .tmignore are read",
				"list what must stay out in a .tmignore, in gitignore syntax")
		}
	}
}
