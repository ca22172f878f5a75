package gitrepo

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"timemachine/internal/git/gitcmd"
)

// Config is what git's settings say about the files that it ignores.
type Config struct {
	ExcludesFile string // "" for none; it need not exist, and may be relative to the top level
	IgnoreCase   bool
	Before252    bool // git 2.52 changed "a**/b" and brought ":(optional)"
}

// question is all that git's answer depends on, beside the text of its files.
type question struct {
	repo          Repo // zero outside any
	home, program string
	env           []string
}

var listArgs = []string{"config", "--list", "--show-origin", "-z"}

// git names the repository outright, so it also reads one that another user owns.
func (q *question) git(ctx context.Context, args ...string) (string, error) {
	args = append([]string{"--git-dir=" + cmp.Or(q.repo.GitDir, os.DevNull)}, args...)
	out, err := gitcmd.RunWith(ctx, q.program, q.env, cmp.Or(q.repo.Top, "/"), args...)
	return string(out), err
}

// ask returns git's answer, and the files on which it rests.
func (q *question) ask(ctx context.Context) (Config, []string, error) {
	list, err := q.git(ctx, listArgs...)
	if local := q.repo.CommonDir + "/config"; err == nil && q.repo.Top != "" && !strings.Contains(list, local+"\x00") {
		// Git passes over a repository that is newer than itself.
		list, err = q.git(ctx, append([]string{"-c", "include.path=" + local}, listArgs...)...)
	}
	if err != nil {
		return Config{}, nil, err
	}
	return q.interpret(ctx, list)
}

// askAbout has git read some lines of its core section, and no file.
func (q *question) askAbout(ctx context.Context, lines string) (Config, error) {
	list, err := gitcmd.Run(ctx, "/", strings.NewReader("[core]\n"+lines), append(listArgs, "--file", "-")...)
	if err != nil {
		return Config{}, err
	}
	c, _, err := q.interpret(ctx, string(list))
	return c, err
}

func (q *question) interpret(ctx context.Context, list string) (c Config, files []string, err error) {
	plain := func(args ...string) string {
		out, failure := gitcmd.RunWith(ctx, q.program, append([]string{"HOME=" + q.home}, gitcmd.NoConfig...), "/", args...)
		if failure != nil && !strings.Contains(failure.Error(), "failed to expand") { // an unknown home holds no file
			err = failure
		}
		return strings.TrimSuffix(string(out), "\n")
	}
	expand := func(path string) string {
		if strings.IndexAny(path, "~%") != 0 { // "~", "~user" or "%(prefix)"
			return path
		}
		return plain("-c", "tm.path="+path, "config", "--type=path", "tm.path")
	}
	var major, minor int
	_, _ = fmt.Sscanf(plain("version"), "git version %d.%d", &major, &minor) // one that does not say counts as old
	c, files = Config{ExcludesFile: q.userFile("ignore"), Before252: major < 2 || major == 2 && minor < 52}, q.usualFiles()
	for fields := strings.Split(list, "\x00"); len(fields) > 1; fields = fields[2:] {
		origin, inFile := strings.CutPrefix(fields[0], "file:")
		if inFile && !slices.Contains(files, origin) {
			files = append(files, origin)
		}
		key, value, hasValue := strings.Cut(fields[1], "\n")
		optional := !c.Before252 && strings.HasPrefix(value, ":(optional)")
		if optional {
			value = strings.TrimPrefix(value, ":(optional)")
		}
		switch {
		case key == "core.ignorecase":
			c.IgnoreCase = !hasValue || !slices.Contains([]string{"", "0", "false", "no", "off"}, strings.ToLower(value))
		case key == "core.excludesfile":
			if c.ExcludesFile = expand(value); optional {
				file := relativeTo(q.repo.Top, c.ExcludesFile)
				if files = append(files, file); stamp(file) == "" {
					c.ExcludesFile = q.userFile("ignore")
				}
			}
		case inFile && strings.HasPrefix(key, "include") && strings.HasSuffix(key, ".path"):
			dir, _ := filepath.Split(origin)
			files = append(files, relativeTo(dir, expand(value)))
			if strings.HasPrefix(key, "includeif.onbranch:") {
				files = append(files, q.repo.GitDir+"/HEAD", q.repo.GitDir+"/reftable/tables.list")
			}
		}
	}
	return c, files, err
}

// usualFiles lists, weakest first, the files that git reads if they exist.
func (q *question) usualFiles() []string {
	files := []string{cmp.Or(os.Getenv("GIT_CONFIG_SYSTEM"), "/etc/gitconfig"), filepath.Join(q.program, "../../etc/gitconfig")}
	if hidden, _ := strconv.ParseBool(os.Getenv("GIT_CONFIG_NOSYSTEM")); hidden {
		files = nil
	}
	if global, set := os.LookupEnv("GIT_CONFIG_GLOBAL"); set {
		files = append(files, global)
	} else {
		files = append(files, q.userFile("config"), q.home+"/.gitconfig")
	}
	if q.repo.Top != "" {
		files = append(files, q.repo.CommonDir+"/config", q.repo.GitDir+"/config.worktree")
	}
	return files
}

func (q *question) userFile(name string) string {
	if dir := os.Getenv("XDG_CONFIG_HOME"); dir != "" || q.home != "" {
		return filepath.Join(cmp.Or(dir, q.home+"/.config"), "git", name)
	}
	return ""
}
