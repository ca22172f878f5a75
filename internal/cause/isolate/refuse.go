package isolate

import (
	"context"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"timemachine/internal/base/disk"
	"timemachine/internal/base/fail"
	"timemachine/internal/base/vcs"
	"timemachine/internal/engine/relocate"
	"timemachine/internal/engine/snapshot"
	"timemachine/internal/engine/store"
)

// readLinks checks that each path to link is one that no snapshot holds.
func (s *Setup) readLinks() error {
	if len(s.options.Link) == 0 {
		return nil
	}
	now, err := s.present(context.Background())
	if err != nil {
		return err
	}
	const hint = "name an ignored dependency in the project, such as node_modules"
	coverage := now.Coverage()
	for _, given := range s.options.Link {
		full := filepath.Clean(given)
		if !filepath.IsAbs(full) {
			full = filepath.Join(s.store.Root, full)
		}
		path, inside := s.store.Rel(filepath.Join(store.Resolve(filepath.Dir(full)), filepath.Base(full)))
		info, err := os.Lstat(full)
		if !inside || err != nil {
			return fail.Usage("cannot link %q: the project has no such path", given).Hint(hint)
		}
		gap, err := coverage.Gap(path, info.IsDir())
		if err != nil {
			return err
		}
		if path == "" || gap == "" || vcs.Within(path) {
			return fail.Refused("cannot link %q: the command would use and change the project's own files", given).Hint(hint)
		}
		s.links = append(s.links, path)
	}
	return nil
}

// expand spells a shell line's paths out, as far as that needs no shell.
func (s *Setup) expand(line string) string { return spell(line, s.store.Settings.Home).text }

// checkMoved refuses a line that names a path which the project has left. Nothing isolates what is there now.
func (s *Setup) checkMoved(line string) error {
	for _, was := range s.store.Was {
		if old := string(was); !snapshot.Within(s.store.Root, old) && names(s.expand(line), old) {
			return fail.Refused("the command names %q, where the project was before it moved", old).
				Hint("run the command once without that path, and use the new step")
		}
	}
	return nil
}

// checkLine refuses a line that still reaches into the project after its paths were moved to the copy.
func (s *Setup) checkLine(line string) error {
	if names(line, s.store.Root) || names(s.expand(line), s.store.Root) {
		return fail.Refused("the command names the project's own path, %q, in a way that cannot be pointed at a copy", s.store.Root).
			Hint("use paths relative to the project, or run it on Linux without --copy")
	}
	return nil
}

// checkShared refuses when something that is not copied leads back to the project's files.
func (s *Setup) checkShared(line string) error {
	for _, dir := range s.outsideSites(line) {
		for _, file := range disk.List(dir) { // what cannot be listed, Python could not read either
			if relocate.IsEditable(filepath.Base(file)) && names(relocate.ReadText(file), s.store.Root) {
				return fail.Refused("the editable install %q would import the real project, not the copy", file).
					Hint("use a virtual environment inside the project and uninstall that one, or run it on Linux without --copy")
			}
		}
	}
	for _, link := range s.links {
		err := filepath.WalkDir(filepath.Join(s.store.Root, link), func(file string, entry fs.DirEntry, err error) error {
			if err == nil && s.leadsBack(file, entry) {
				return fail.Refused("%q leads to the real project's files, not the copy's", file).Hint("leave out --link %s, so that it is copied", link)
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *Setup) leadsBack(file string, entry fs.DirEntry) bool {
	if entry.Type() == fs.ModeSymlink {
		path, inside := s.store.Rel(store.Resolve(file))
		return inside && !slices.ContainsFunc(s.links, func(link string) bool { return snapshot.Within(path, link) })
	}
	return filepath.Base(filepath.Dir(file)) == "site-packages" && relocate.IsEditable(entry.Name()) && names(relocate.ReadText(file), s.store.Root)
}

// outsideSites lists the site-packages outside the project that a line may use.
// It asks no Python, since a preview runs nothing.
func (s *Setup) outsideSites(line string) []string {
	prefixes := []string{os.Getenv("VIRTUAL_ENV"), os.Getenv("CONDA_PREFIX"), filepath.Join(s.store.Root, ".venv"), filepath.Join(s.store.Root, "venv")}
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		prefixes = append(prefixes, filepath.Dir(dir))
		if filepath.Base(dir) == "shims" {
			prefixes = append(prefixes, disk.List(filepath.Join(dir, "../versions"))...)
		}
	}
	for word := range strings.FieldsSeq(s.expand(line)) {
		if filepath.Base(filepath.Dir(word)) != "bin" {
			continue
		}
		if !filepath.IsAbs(word) {
			word = filepath.Join(s.store.Root, word)
		}
		prefixes = append(prefixes, filepath.Dir(filepath.Dir(word)))
	}
	home := s.store.Settings.Home
	prefixes = append(prefixes, filepath.Join(home, ".local"))
	for _, dir := range []string{"Library/Python", ".cache/pypoetry/virtualenvs", "Library/Caches/pypoetry/virtualenvs", ".local/share/virtualenvs"} {
		prefixes = append(prefixes, disk.List(filepath.Join(home, dir))...)
	}
	var sites []string
	for _, prefix := range prefixes {
		if _, inside := s.store.Rel(store.Resolve(prefix)); inside || !filepath.IsAbs(prefix) {
			continue
		}
		for _, dir := range disk.List(filepath.Join(prefix, "lib")) {
			if strings.HasPrefix(filepath.Base(dir), "py") {
				sites = append(sites, filepath.Join(dir, "site-packages"), filepath.Join(dir, "dist-packages"))
			}
		}
	}
	return sites
}
