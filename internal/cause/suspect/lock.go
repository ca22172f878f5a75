package suspect

import (
	"bytes"
	"regexp"
	"slices"

	"timemachine/internal/cause/outline"
)

// installed matches the path of an installed package, with its name in one of the groups.
var installed = regexp.MustCompile(`(?:node_modules|site-packages)/((?:@[\w.-]+/)?\w[\w.-]*)/|/pkg/mod/([^@\s]+)@|/\.cargo/registry/src/[^/]+/([\w-]+?)-\d+\.`)

// lockClue ties an edit of a lock file to a failure in the package that it is about.
func (j *judge) lockClue(r *revision, e *edit) clue {
	if !outline.IsLock(r.new.Path) {
		return clue{}
	}
	const nameAbove = 2 // lines between a package's name and its version
	lines := head(r.newLines[max(0, e.NewStart-nameAbove):e.NewEnd], 10*maxNamesakes)
	for _, match := range j.packages {
		name := match[1] + match[2] + match[3]
		if slices.ContainsFunc(lines, func(line []byte) bool { return bytes.Contains(line, []byte(name)) }) {
			return clue{100, "the failure passes through " + name + ", whose entry changed"}
		}
	}
	return clue{}
}
