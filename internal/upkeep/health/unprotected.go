package health

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"timemachine/internal/base/vcs"
	"timemachine/internal/base/words"
	"timemachine/internal/engine/ignoredfiles"
	"timemachine/internal/engine/keep"
	"timemachine/internal/engine/settings"
	"timemachine/internal/engine/snapshot"
	"timemachine/internal/git/gitrepo"
	"timemachine/internal/git/ignore"
	"timemachine/internal/session/timeline"
)

const (
	// maxVisited is how many folders are searched for ignored files, from the top down.
	maxVisited = 2000
	maxNamed   = 5
	// maxOffered is the largest keepIgnored to suggest. A file is copied whole each time that it changes.
	maxOffered = 100 << 20
)

// checkUnprotected names the ignored files that a call could destroy for good, logs aside.
func (c *checkup) checkUnprotected() {
	st := c.store
	if st.Off != "" {
		return
	}
	list, rules := c.findIgnored()
	list = slices.DeleteFunc(list, func(e ignoredfiles.Entry) bool { return ignoredfiles.IsRestless(e.Path) })
	_, rest := keep.Choose(st, list, st.Settings.KeepIgnored, rules)
	if len(rest) == 0 {
		return
	}
	_, hopeless := keep.Choose(st, list, max(maxOffered, st.Settings.KeepIgnored), rules)
	beyond := map[string]bool{}
	for _, set := range hopeless {
		beyond[set.Path()] = true
	}
	for _, set := range rest {
		c.Unprotected = append(c.Unprotected, timeline.NewPath(set.Path()))
	}
	if rest = slices.DeleteFunc(rest, func(s keep.Set) bool { return beyond[s.Path()] }); len(rest) > 0 {
		c.warn("ignored_unprotected", "no undo can bring back "+nameSets(rest)+": ignored, and not copied", c.keepLine(rest))
	}
	if len(hopeless) > 0 {
		c.warn("ignored_too_large", "no undo can bring back "+nameSets(hopeless)+": ignored, and there is no room for a copy",
			"back that up yourself; what .tmignore lists is not named here")
	}
}

// keepLine is the one thing to do so that the sets get copies.
func (c *checkup) keepLine(sets []keep.Set) string {
	const step = settings.UsualKeepIgnored
	var size int64 = step
	for _, set := range sets {
		size = max(size, (set.Largest()+step-1)/step*step)
	}
	value := fmt.Sprintf("%dMiB", size>>20)
	switch s := c.store.Settings; {
	case s.KeepIgnoredFrom == "TM_KEEP_IGNORED":
		return "to keep local copies, start the agent after: export TM_KEEP_IGNORED=" + value
	case s.KeepIgnoredOverridden():
		return "to keep local copies, set the plugin's option keepIgnored to " + value
	case size == step:
		return "to keep local copies, run: " + c.command("install", "--keep-ignored")
	}
	return "to keep local copies, run: " + c.command("install", "--keep-ignored-up-to", value)
}

// nameSets puts those nearest the top first, so that a list that is cut short has a file such as .env.
func nameSets(sets []keep.Set) string {
	var names []string
	for _, set := range sets {
		names = append(names, fmt.Sprintf("%q", set.Path()))
	}
	slices.SortFunc(names, func(a, b string) int {
		return cmp.Or(strings.Count(a, "/")-strings.Count(b, "/"), strings.Compare(a, b))
	})
	if more := len(names) - maxNamed; more > 0 {
		return strings.Join(names[:maxNamed], ", ") + " and " + words.Count(more, "more file")
	}
	return strings.Join(names, ", ")
}

// findIgnored reads the disk and not a snapshot, so that it also answers before the first.
// Rules that cannot be read are another finding's, and give nothing here.
func (c *checkup) findIgnored() (ignoredfiles.List, *keep.Rules) {
	ctx, s := context.Background(), c.store.Settings
	repo, _ := gitrepo.Find(c.Root, s.Home)
	config, err := gitrepo.ReadConfig(ctx, repo, s.Home, "")
	if err != nil {
		return nil, nil
	}
	base, err := ignore.LoadBase(c.Root, repo, config, s.Ignored)
	if err != nil {
		return nil, nil
	}
	var roots ignoredfiles.Roots
	in := map[string]*ignore.Rules{"": ignore.New(base)}
	for todo, visited := []string{""}, 0; len(todo) > 0 && visited < maxVisited; todo, visited = todo[1:], visited+1 {
		dir := todo[0]
		for _, file := range snapshot.RuleFiles {
			if text, _ := ignore.ReadFile(file.Kind, filepath.Join(c.Root, dir, file.Name)); text != "" {
				in[dir] = in[dir].With(ignore.Source{Kind: file.Kind, Dir: dir, Text: text})
			}
		}
		entries, _ := os.ReadDir(filepath.Join(c.Root, dir))
		add := roots.In(dir)
		for _, e := range entries {
			switch path := snapshot.Join(dir, e.Name()); {
			case vcs.Reserves(e.Name()):
			case in[dir].Match(path, e.IsDir()) != ignore.Covered:
				add(e.Name(), e.IsDir())
			case e.IsDir():
				if nested, ok := gitrepo.At(filepath.Join(c.Root, path)); !ok || !nested.Linked() {
					todo, in[path] = append(todo, path), in[dir]
				}
			}
		}
	}
	list := ignoredfiles.Survey(c.Root, roots.List, func(path string) bool {
		rules := in[snapshot.Parent(path)]
		return rules == nil || rules.Match(path, false) != ignore.Covered
	})
	if repo != nil && len(list) > 0 {
		if tracked, err := repo.Tracked(ctx); err == nil {
			list = slices.DeleteFunc(list, func(e ignoredfiles.Entry) bool { return tracked.Has(snapshot.Join(base.Prefix, e.Path)) })
		}
	}
	return list, keep.NewRules(c.Root, base)
}
