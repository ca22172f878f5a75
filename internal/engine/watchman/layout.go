package watchman

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"golang.org/x/sys/unix"

	"timemachine/internal/base/disk"
	"timemachine/internal/base/vcs"
)

// layout is what Watchman is to watch. Its cookie has to lie below the watched
// root, and must not lie in the project. So the root is the nearest folder above
// both the project and a folder for cookies, and all else in it is ignored.
type layout struct {
	root             string
	project, cookies string // from the root
	// way holds the folders that lead to those two, from the root, which is ".".
	way map[string]bool
}

func newLayout(project, cookies string) (layout, error) {
	cookies, err := disk.RealPath(cookies)
	if err != nil {
		return layout{}, err
	}
	root := project
	for root != "/" && !strings.HasPrefix(cookies, root+"/") {
		root = filepath.Dir(root)
	}
	if root == "/" || root == project || !onOneDevice(root, project, cookies) {
		return layout{}, errors.New("it needs the store beside the project, on one disk and below one top-level folder; see the storeDir setting")
	}
	l := layout{root: root, project: project[len(root)+1:], cookies: cookies[len(root)+1:], way: map[string]bool{}}
	if !utf8.ValidString(l.cookies) {
		return layout{}, errors.New("its settings cannot name the store, whose path is not UTF-8")
	}
	// The root's own file outranks ours.
	own := filepath.Join(root, ".watchmanconfig")
	if text, _ := os.ReadFile(own); strings.Contains(string(text), `"ignore_`) {
		return layout{}, fmt.Errorf("%s chooses what it ignores", own)
	}
	for _, path := range []string{l.project, l.cookies} {
		for path != "." {
			path = filepath.Dir(path)
			l.way[path] = true
		}
	}
	return l, nil
}

// onOneDevice matters because reports from two disks come in no order.
func onOneDevice(paths ...string) bool {
	var first, st unix.Stat_t
	for i, path := range paths {
		if unix.Stat(path, &st) != nil {
			return false
		}
		if i == 0 {
			first = st
		} else if st.Dev != first.Dev {
			return false
		}
	}
	return true
}

// inProject returns a reported name from the project's root. macOS may report
// the way there in another letter case or Unicode form.
func (l layout) inProject(name string) (path string, inside bool) {
	if path, inside = strings.CutPrefix(name, l.project+"/"); inside {
		return path, true
	}
	depth := strings.Count(l.project, "/") + 1
	parts := strings.SplitN(name, "/", depth+1)
	if len(parts) <= depth {
		return "", false
	}
	reported, err := os.Lstat(filepath.Join(l.root, filepath.Join(parts[:depth]...)))
	project, projectErr := os.Lstat(filepath.Join(l.root, l.project))
	return parts[depth], err == nil && projectErr == nil && os.SameFile(reported, project)
}

// config is Watchman's global settings file.
func (l layout) config() ([]byte, error) {
	// macOS leaves out the first eight at the source, so the busiest come first.
	ignored := []string{filepath.Join(l.project, vcs.Git)}
	unmet := len(l.way) + 1 // without the root, with both ends
	for dir := range l.way {
		entries, err := os.ReadDir(filepath.Join(l.root, dir))
		if err != nil {
			return nil, err
		}
		for _, e := range entries {
			path := filepath.Join(dir, e.Name())
			if l.way[path] || path == l.project || path == l.cookies {
				unmet--
				continue
			}
			if !e.IsDir() || !utf8.ValidString(path) {
				continue
			}
			ignored = append(ignored, path)
			if last := len(ignored) - 1; path == "Library" {
				ignored[1], ignored[last] = ignored[last], ignored[1]
			}
		}
	}
	if unmet != 0 { // it would ignore the folder under the name that the disk lists
		return nil, errors.New("the path of the project or the store is not spelled as on the disk")
	}
	return json.Marshal(object{
		"ignore_dirs":               ignored,
		"ignore_vcs":                []string{l.cookies}, // the first of these that exists gets the cookies
		"min_acceptable_nice_value": 20,                  // it would refuse to start under nice
	})
}
