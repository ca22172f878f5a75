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
	said, err := s.ask(ctx, "git", "--version")
	c.Summary = release(said)
	switch {
	case errors.Is(err, exec.ErrNotFound):
		c.add(Problem, "no_git", "git is not on PATH", fix)
	case err != nil:
		c.add(Problem, "bad_git", "git --version failed: "+err.Error(), fix)
	case c.Summary == "":
		c.add(Unchecked, "git_version", "git --version gave no version: "+brief(said))
	case older(c.Summary, minGit):
		c.add(Problem, "old_git", "git before "+minGit+" cannot measure a store or keep it within its limit", fix)
	case older(c.Summary, quietGit):
		c.add(Warning, "old_git", "git before "+quietGit+" lets your global git config affect clean-ups", fix)
	}
	return c
}

func (s Setup) checkPrograms(ctx context.Context) Check {
	c := Check{Name: "programs", Summary: version.String() + " in " + s.Bin}
	if version.String() == "devel" {
		c.Summary += "; builds without a version cannot be told apart"
	}
	s.checkFolder(ctx, &c, s.Bin, verbs.Reinstall)

	market := install.Beside(s.Bin)
	addToPath := market.PathAdvice(os.Getenv("SHELL"))
	if install.Unpacked(s.Bin) {
		addToPath = "run: " + s.reinstall()
	}
	found, ours := market.OnPath()
	if ours {
		return c
	}
	if found == "" {
		c.add(Warning, "off_path", "tm is not on PATH, so a shell does not find it", addToPath)
		return c
	}
	dir := filepath.Dir(store.Resolve(found))
	// Other tools are called tm too, and are not ours to start.
	if _, err := exec.LookPath(filepath.Join(dir, "tm-record")); err != nil {
		c.add(Warning, "off_path", "tm in a shell starts "+found+", which has no tm-record beside it and may be another tool", addToPath)
		return c
	}
	s.checkFolder(ctx, &c, dir, "a shell starts those; remove them, or "+addToPath)
	return c
}

// checkFolder requires every program in dir, and of this version.
func (s Setup) checkFolder(ctx context.Context, c *Check, dir, fix string) {
	var missing, others []string
	for _, name := range install.Programs() {
		path, err := exec.LookPath(filepath.Join(dir, name))
		if err != nil {
			missing = append(missing, name)
			continue
		}
		if theirs, err := s.versionOf(ctx, path); err != nil {
			c.add(Problem, "bad_program", fmt.Sprintf("%s does not run: %v", path, err), fix)
		} else if theirs != version.String() {
			others = append(others, name+" is "+theirs)
		}
	}
	if len(missing) > 0 {
		c.add(Problem, "missing_program", fmt.Sprintf("missing from %s, or not executable: %s", dir, some(missing)), fix)
	}
	if len(others) > 0 {
		c.add(Problem, "mixed_versions", fmt.Sprintf("mixed versions: this is %s, but in %s %s", version.String(), dir, some(others)), fix)
	}
}

func (s Setup) versionOf(ctx context.Context, program string, args ...string) (string, error) {
	said, err := s.ask(ctx, program, append(args, "--version")...)
	if err == nil && said == "" {
		err = errors.New("it gives no version")
	}
	return brief(strings.TrimPrefix(said, "tm ")), err
}

// some names the first few of a list.
func some(items []string) string {
	const most = 4
	if len(items) <= most {
		return strings.Join(items, ", ")
	}
	return strings.Join(items[:most-1], ", ") + " and " + words.Count(len(items)-most+1, "other")
}
