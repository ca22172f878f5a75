package remote

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"timemachine/internal/base/disk"
	"timemachine/internal/base/fail"
	"timemachine/internal/engine/store"
)

var (
	transportKey = regexp.MustCompile(`^((credential|http|url|ssh|protocol)\.|core\.(sshcommand|askpass|gitproxy)\n)`)
	// As for git, a colon before any slash makes an address, and anything else is a path.
	address = regexp.MustCompile(`^[^/]*:`)
)

// resolve finds the address, and takes over the transport settings that hold only in the project.
func (r *Remote) resolve(ctx context.Context, st *store.Store, typed string, way Direction) error {
	general, err := r.Git(ctx, nil, "config", "--list", "-z")
	if err != nil {
		return fail.New("cannot read git's settings: %w", err)
	}
	all, top := general, st.Root
	repo, inRepo := st.Repo()
	if inRepo {
		top = repo.Top
		if all, err = r.run(ctx, top, nil, "config", "--list", "-z"); err != nil {
			return fail.New("cannot read git's settings: %w", err)
		}
	}
	values := map[string][]string{}
	everywhere := strings.Split(string(general), "\x00")
	count, _ := strconv.Atoi(os.Getenv("GIT_CONFIG_COUNT")) // git has accepted it
	// The environment keeps a token out of the list of processes. Of two counts, the last holds.
	set := func(key, value string) {
		r.env = append(r.env, fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", count, key), fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", count, value), fmt.Sprint("GIT_CONFIG_COUNT=", count+1))
		count++
	}
	for entry := range strings.SplitSeq(string(all), "\x00") {
		key, value, valued := strings.Cut(entry, "\n")
		values[key] = append(values[key], value)
		if i := slices.Index(everywhere, entry); i >= 0 {
			everywhere = slices.Delete(everywhere, i, i+1)
			continue
		}
		if key == "remote."+typed+".proxy" {
			key = "http.proxy"
		} else if !transportKey.MatchString(entry) {
			continue
		}
		if !valued {
			value = "true"
		}
		set(key, value)
	}
	if names := values["user.name"]; len(names) > 0 {
		r.Author = names[len(names)-1]
	}
	if emails := values["user.email"]; len(emails) > 0 {
		r.Author = strings.TrimSpace(r.Author + " <" + emails[len(emails)-1] + ">")
	}

	name, from := typed, top // a remote's path starts at the top level, and a typed one where the user is
	if len(values["remote."+typed+".url"]) == 0 {
		name, from = "tm-typed", "."
		set("remote."+name+".url", typed)
	}
	url, err := r.addressOf(ctx, name, way, top, inRepo)
	if err != nil {
		return fail.New("cannot find the address of %s: %w", hidePassword(typed), err)
	}
	if err := r.locate(url, from, way); err != nil {
		return err
	}
	set("url."+r.URL+".insteadOf", Alias)
	return nil
}

// addressOf gives a remote's first address, after git's insteadOf and pushInsteadOf.
func (r *Remote) addressOf(ctx context.Context, name string, way Direction, top string, inRepo bool) (string, error) {
	args, suffix := []string{"remote", "--verbose"}, " (fetch)"
	if !inRepo {
		args = append([]string{"--git-dir", r.Dir}, args...)
	}
	if way == Pushing {
		suffix = " (push)"
	}
	listed, err := r.run(ctx, top, nil, args...)
	for line := range strings.Lines(string(listed)) {
		if rest, ok := strings.CutPrefix(line, name+"\t"); ok && strings.Contains(rest, suffix) {
			return rest[:strings.LastIndex(rest, suffix)], nil
		}
	}
	return "", cmp.Or(err, errors.New("git lists none"))
}

func (r *Remote) locate(url, from string, way Direction) error {
	r.URL, r.Name = url, hidePassword(url)
	path, isFile := strings.CutPrefix(url, "file://")
	if !isFile && address.MatchString(url) {
		return nil
	}
	if home, err := os.UserHomeDir(); err == nil && strings.HasPrefix(path, "~/") {
		path = filepath.Join(home, path[2:])
	} else if !filepath.IsAbs(path) {
		path = filepath.Join(from, path)
	}
	path = store.Resolve(path)
	info, err := os.Stat(path)
	r.URL, r.Name = path, path
	r.Bundle = strings.EqualFold(filepath.Ext(path), ".bundle") && (err != nil || !info.IsDir())
	switch {
	case err != nil && (!r.Bundle || way == Fetching) && !disk.Exists(path+".git"):
		return fail.New("%s is no remote of this project, and there is no such file or folder", url).
			Hint("give a name from git remote, a git URL or a .bundle file")
	case way == Pushing && (disk.Exists(filepath.Join(path, ".git")) || strings.Contains(path+"/", "/.git/")):
		return fail.Refused("%s is a working repository, and nothing is ever written to a .git", path).
			Hint("push to a bare repository or a .bundle file")
	}
	return nil
}
