package testkit

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// without returns a PATH that finds everything that path does, except program.
// Each folder that holds it is replaced by one of links, made under spare.
func without(program, path, spare string) (string, error) {
	folders := filepath.SplitList(path)
	for i, folder := range folders {
		if _, err := os.Lstat(filepath.Join(folder, program)); err != nil {
			continue
		}
		entries, err := os.ReadDir(folder)
		if err != nil {
			return "", err
		}
		folders[i] = filepath.Join(spare, strconv.Itoa(i))
		if err := os.MkdirAll(folders[i], 0o755); err != nil {
			return "", err
		}
		for _, entry := range entries {
			if name := entry.Name(); name != program {
				if err := os.Symlink(filepath.Join(folder, name), filepath.Join(folders[i], name)); err != nil {
					return "", err
				}
			}
		}
	}
	return strings.Join(folders, string(filepath.ListSeparator)), nil
}
