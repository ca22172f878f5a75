package doctor

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"timemachine/internal/base/version"
	"timemachine/internal/base/words"
	"timemachine/internal/engine/store"
	"timemachine/internal/setup/install"
	"timemachine/internal/ui/verbs"
)

const (
	// minGit brought rev-list --no-object-names, with which a store is measured.
	minGit = "2.23"
	// quietGit brought GIT_CONFIG_GLOBAL, which keeps the user's config out of a clean-up.
	quietGit = "2.32"
)

func (s Setup) checkGit(ctx context.Context) Check {
	c := Check{Name: "git"}
	fix := "install git " + quietGit + " or later with your system's package manager"
	said, err := s.Ask(ctx, "git", "--version")
	c.Summary = Release(said)
	switch {
	case errors.Is(err, exec.ErrNotFound):
		c.Add(Problem, "no_git", "git is not on PATH", fix)
	case err != nil:
		c.Add(Problem, "bad_git", "git --version failed: "+err.Error(), fix)
	case c.Summary == "":
		c.Add(Unchecked, "git_version", "git --version gave no version: "+Brief(said))
	case Older(c.Summary, minGit):
		c.Add(Problem, "old_git", "git before "+minGit+" cannot measure a store or keep it within its limit", fix)
	case Older(c.Summary, quietGit):
		c.Add(Warning, "old_git", "git before "+quietGit+" lets your global git config affect clean-ups", fix)
	}
	return c
}

func (s Setup) checkPrograms(ctx context.Context) Check {
	c := Check{Name: "programs", Summary: version.String() + " in " + s.Bin}
	if version.String() == "devel" {
		c.Summary += "; builds without a version cannot be told apart"
	}
	s.CheckFolder(ctx, &c, s.Bin, verbs.Reinstall)

	installed := install.Beside(s.Bin)
	addToPath := installed.PathAdvice(os.Getenv("SHELL"))
	if install.Unpacked(s.Bin) {
		addToPath = "run: " + s.Reinstall()
	}
	found, ours := installed.OnPath()
	if ours {
		return c
	}
	if found == "" {
		c.Add(Warning, "off_path", "tm is not on PATH, so a shell does not find it", addToPath)
		return c
	}
	dir := filepath.Dir(store.Resolve(found))
	// Other tools are called tm too, and are not ours to start.
	if _, err := exec.LookPath(filepath.Join(dir, "tm-record")); err != nil {
		c.Add(Warning, "off_path", "tm in a shell starts "+found+", which has no tm-record beside it and may be another tool", addToPath)
		return c
	}
	s.CheckFolder(ctx, &c, dir, "a shell starts those; remove them, or "+addToPath)
	return c
}

// CheckFolder requires every program in dir, and of this version.
func (s Setup) CheckFolder(ctx context.Context, c *Check, dir, fix string) {
	var missing, others []string
	for _, name := range install.Programs() {
		path, err := exec.LookPath(filepath.Join(dir, name))
		if err != nil {
			missing = append(missing, name)
			continue
		}
		if theirs, err := s.VersionOf(ctx, path); err != nil {
			c.Add(Problem, "bad_program", fmt.Sprintf("%s does not run: %v", path, err), fix)
		} else if theirs != version.String() {
			others = append(others, name+" is "+theirs)
		}
	}
	if len(missing) > 0 {
		c.Add(Problem, "missing_program", fmt.Sprintf("missing from %s, or not executable: %s", dir, Some(missing)), fix)
	}
	if len(others) > 0 {
		c.Add(Problem, "mixed_versions", fmt.Sprintf("mixed versions: this is %s, but in %s %s", version.String(), dir, Some(others)), fix)
	}
}

// VersionOf asks one of our programs for its version.
func (s Setup) VersionOf(ctx context.Context, program string, args ...string) (string, error) {
	said, err := s.Ask(ctx, program, append(args, "--version")...)
	if err == nil && said == "" {
		err = errors.New("it gives no version")
	}
	return Brief(strings.TrimPrefix(said, "tm ")), err
}

// Some names the first few of a list.
func Some(items []string) string {
	const most = 4
	if len(items) <= most {
		return strings.Join(items, ", ")
	}
	return strings.Join(items[:most-1], ", ") + " and " + words.Count(len(items)-most+1, "other")
}
