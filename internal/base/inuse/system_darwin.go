package inuse

import (
	"errors"
	"os"
	"os/exec"
	"strings"
)

// listed asks lsof, which comes with macOS, about one file at a time: it escapes the names that it prints.
func listed(files []string) (map[string]string, error) {
	holders := map[string]string{}
	for _, file := range files {
		out, err := exec.Command("/usr/sbin/lsof", "-w", "-F", "pc", "--", file).Output()
		if _, nobody := errors.AsType[*exec.ExitError](err); err != nil && !nobody {
			return nil, err
		}
		if fields := strings.Split(string(out), "\n"); len(fields) > 1 {
			holders[file] = describe(strings.TrimPrefix(fields[1], "c"), strings.TrimPrefix(fields[0], "p"))
		}
	}
	return holders, nil
}

func openElsewhere(*os.File) bool { return false }
