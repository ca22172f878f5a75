package gitrepo

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"timemachine/internal/git/wildmatch"
)

const (
	maxConfigSize   = 16 << 20
	maxIncludeDepth = 10  // as in git
	maxIncludes     = 200 // files that include each other would otherwise multiply
)

// ExcludesFile returns the path of the global excludes file as git resolves it
// in r, or outside any repository when r is nil. The file need not exist. The
// result is "" when the setting is empty or there is no home to look in.
func ExcludesFile(r *Repo, home string) string {
	c := readConfig(r, home)
	if c.excludesFile == "" || r == nil {
		return c.excludesFile
	}
	return relativeTo(r.Top, c.excludesFile)
}

// IgnoreCase reports core.ignoreCase, with the user's settings found through $HOME.
func (r *Repo) IgnoreCase() bool { return readConfig(r, os.Getenv("HOME")).ignoreCase }

// config gathers the settings that decide what git ignores.
type config struct {
	repo     *Repo // may be nil
	home     string
	includes int

	excludesFile   string
	ignoreCase     bool
	worktreeConfig bool
}

// readConfig reads git's config files, weakest first.
func readConfig(r *Repo, home string) *config {
	c := &config{repo: r, home: home}
	c.excludesFile = c.xdgPath("ignore")
	if !isTrue(os.Getenv("GIT_CONFIG_NOSYSTEM")) {
		c.read(cmp.Or(os.Getenv("GIT_CONFIG_SYSTEM"), "/etc/gitconfig"), 0)
	}
	if global, ok := os.LookupEnv("GIT_CONFIG_GLOBAL"); ok {
		c.read(global, 0)
	} else {
		c.read(c.xdgPath("config"), 0)
		c.read(c.expand("~/.gitconfig"), 0)
	}
	if r != nil {
		c.worktreeConfig = false // only the repository can turn it on
		c.read(filepath.Join(r.CommonDir, "config"), 0)
		if c.worktreeConfig {
			c.read(filepath.Join(r.GitDir, "config.worktree"), 0)
		}
	}
	return c
}

func (c *config) read(path string, depth int) {
	for s := range settings(readText(path, maxConfigSize)) {
		switch {
		case s.is("core", "excludesfile"):
			c.excludesFile = c.expand(s.value)
		case s.is("core", "ignorecase"):
			c.ignoreCase = s.enabled()
		case s.is("extensions", "worktreeconfig"):
			c.worktreeConfig = s.enabled()
		case s.is("include", "path"), s.section == "includeif" && s.key == "path" && c.holds(s.subsection, path):
			if c.includes++; depth < maxIncludeDepth && c.includes <= maxIncludes {
				dir, _ := filepath.Split(path)
				c.read(relativeTo(cmp.Or(dir, "."), c.expand(s.value)), depth+1)
			}
		}
	}
}

// holds evaluates the condition of an includeIf section in the file at path.
func (c *config) holds(condition, path string) bool {
	if c.repo == nil {
		return false
	}
	kind, glob, _ := strings.Cut(condition, ":")
	if strings.HasSuffix(glob, "/") {
		glob += "**"
	}
	switch kind {
	case "onbranch":
		branch, ok := c.repo.branch()
		return ok && globMatches(glob, branch, false)
	case "gitdir", "gitdir/i":
		fold := kind == "gitdir/i"
		switch {
		case strings.HasPrefix(glob, "~/"):
			glob = realPath(c.home) + glob[1:]
		case strings.HasPrefix(glob, "./"):
			literal := strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`)
			glob = literal.Replace(filepath.Dir(realPath(path))) + glob[1:]
		case !filepath.IsAbs(glob):
			glob = "**/" + glob
		}
		return globMatches(glob, c.repo.GitDir, fold) || globMatches(glob, realPath(c.repo.GitDir), fold)
	}
	return false
}

func globMatches(glob, path string, fold bool) bool {
	if fold {
		path = wildmatch.Fold(path)
	}
	p, ok := wildmatch.Compile(glob, fold)
	return ok && p.Match(path)
}

func (c *config) xdgPath(name string) string {
	if dir := os.Getenv("XDG_CONFIG_HOME"); dir != "" {
		return filepath.Join(dir, "git", name)
	}
	return c.expand("~/.config/git/" + name)
}

// expand replaces a leading "~" or "~user". It returns "" if that home is unknown.
func (c *config) expand(path string) string {
	rest, ok := strings.CutPrefix(path, "~")
	if !ok {
		return path
	}
	user, rest, _ := strings.Cut(rest, "/")
	home := c.home
	if user != "" {
		home = homeOf(user)
	}
	if home == "" {
		return ""
	}
	return strings.TrimSuffix(home, "/") + "/" + rest
}

// homeOf does without os/user, which links the C library and slows every start.
func homeOf(user string) string {
	for line := range strings.Lines(readText("/etc/passwd", maxConfigSize)) {
		if fields := strings.Split(line, ":"); len(fields) == 7 && fields[0] == user {
			return fields[5]
		}
	}
	return ""
}

const (
	sha1Size   = 20
	sha256Size = 32
)

// hashSize returns the bytes in an object id, or 0 for an unknown hash.
func (r *Repo) hashSize() int {
	format := "sha1"
	for s := range settings(readText(filepath.Join(r.CommonDir, "config"), maxConfigSize)) {
		if s.is("extensions", "objectformat") {
			format = s.value
		}
	}
	switch format {
	case "sha1":
		return sha1Size
	case "sha256":
		return sha256Size
	}
	return 0
}
