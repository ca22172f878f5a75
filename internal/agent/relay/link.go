package relay

import (
	"cmp"
	"hash/fnv"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"

	"timemachine/internal/base/disk"
)

// linksName is the folder, beside config.jsonc, of the links that lead to watchers. Finding an event's project
// takes its payload and the settings, so a link remembers where the last one from the same place went.
// That is only a guess: a watcher declines what is not its own, and tm-record then mends the link.
const linksName = ".watchers"

// linkFor is "" if there is no folder for links.
func linkFor(env []string, dir string) string {
	config := getenv(env, "CLAUDE_CONFIG_DIR")
	if rest, ok := strings.CutPrefix(cmp.Or(config, "~/.claude"), "~/"); ok {
		config = filepath.Join(getenv(env, "HOME"), rest)
	}
	if !filepath.IsAbs(config) {
		return ""
	}
	sum := fnv.New64a()
	sum.Write([]byte(cmp.Or(getenv(env, "CLAUDE_PROJECT_DIR"), dir) + "\x00" + getenv(env, "TM_STORE_DIR") + "\x00" + getenv(env, "TM_WORKSPACE")))
	return filepath.Join(config, "time-machine", linksName, strconv.FormatUint(sum.Sum64(), 36))
}

func getenv(env []string, name string) string {
	for _, entry := range slices.Backward(env) {
		if key, value, _ := strings.Cut(entry, "="); key == name {
			return value
		}
	}
	return ""
}

// Link names the link that Send follows for an event with this process's environment and folder, or is "".
func Link() string { return linkFor(os.Environ(), folder("")) }

// Point makes link lead to the folder of a watcher's socket. A failure costs only time.
func Point(link, to string, watched func(dir string) bool) {
	if now, _ := os.Readlink(link); now == to || !watched(to) {
		return
	}
	os.Remove(link)
	Sweep(watched)
	_ = os.MkdirAll(filepath.Dir(link), disk.FolderPerm)
	_ = os.Symlink(to, link)
}

// Sweep removes the links whose folders have no watcher, and then their own folder if that is empty.
func Sweep(watched func(dir string) bool) {
	link := Link()
	if link == "" {
		return
	}
	links := filepath.Dir(link)
	entries, _ := os.ReadDir(links)
	for _, entry := range entries {
		if other := filepath.Join(links, entry.Name()); entry.Type() == os.ModeSymlink && !watched(other) {
			os.Remove(other)
		}
	}
	_ = syscall.Rmdir(links)
}
