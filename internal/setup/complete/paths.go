package complete

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// listPaths turns an answer that is a path into candidates, for a shell that
// cannot look in a given folder by itself.
func (a *answer) listPaths() {
	if !a.path {
		return
	}
	lead, begun := filepath.Split(a.typed())
	folder := lead
	if a.kept == "" {
		folder, _ = filepath.Split(a.current().value())
	}
	if !filepath.IsAbs(folder) {
		folder = filepath.Join(a.base, ".", folder)
	}
	entries, _ := os.ReadDir(folder)
	for _, entry := range entries {
		name := entry.Name()
		if !strings.HasPrefix(name, begun) || begun == "" && name[0] == '.' {
			continue
		}
		if info, err := os.Stat(filepath.Join(folder, name)); err == nil && info.IsDir() {
			a.offer(candidate{text: lead + name + "/", partial: true})
		} else if !a.folders {
			a.offer(candidate{text: lead + name})
		}
	}
}

// listCommands stands in for another program's completion, which plain bash
// cannot hand over to: the programs on PATH, and then paths.
func (a *answer) listCommands() {
	if a.command == 0 {
		return
	}
	if a.command < len(a.words)-1 || strings.ContainsAny(a.typed(), "/~") || strings.HasPrefix(a.typed(), ".") {
		a.path = true
		return
	}
	seen := map[string]bool{}
	for _, folder := range filepath.SplitList(os.Getenv("PATH")) {
		entries, _ := os.ReadDir(folder)
		for _, entry := range entries {
			if name := entry.Name(); strings.HasPrefix(name, a.typed()) && !seen[name] {
				if _, err := exec.LookPath(filepath.Join(folder, name)); err == nil {
					seen[name] = true
					a.offer(candidate{text: name})
				}
			}
		}
	}
}
