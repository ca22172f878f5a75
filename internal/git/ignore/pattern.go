package ignore

import (
	"strings"

	"timemachine/internal/git/wildmatch"
)

// pattern is one line of a rule file.
type pattern struct {
	literal  string             // the start, up to the first wildcard
	glob     *wildmatch.Pattern // the rest, or nil
	negated  bool
	dirOnly  bool
	anchored bool // matches the path below the source's folder, not just the name
	blanket  bool // its last name is all stars
}

func (p *pattern) ignores() bool { return p != nil && !p.negated }

func (p *pattern) matches(path, name string, isDir bool) bool {
	if p.dirOnly && !isDir {
		return false
	}
	if !p.anchored {
		path = name
	}
	rest, ok := strings.CutPrefix(path, p.literal)
	if p.glob == nil {
		return ok && rest == ""
	}
	return ok && p.glob.Match(rest)
}

func parse(s Source, fold, newGit bool) []pattern {
	text, _ := s.lines() // ReadFile refuses an illegible source, and a stored one is asked if it is Legible
	var patterns []pattern
	for line := range strings.SplitSeq(text, "\n") {
		if p, ok := parseLine(line, fold, newGit && s.Kind != Own); ok {
			patterns = append(patterns, p)
		}
	}
	return patterns
}

// parseLine reports false for a line that can match nothing.
func parseLine(line string, fold, newGit bool) (p pattern, ok bool) {
	line, _, _ = strings.Cut(strings.TrimSuffix(line, "\r"), "\x00")
	if strings.HasPrefix(line, "#") {
		return p, false
	}
	line, p.negated = strings.CutPrefix(trimSpaces(line), "!")
	line, p.dirOnly = strings.CutSuffix(line, "/")
	p.anchored = strings.Contains(line, "/")
	line = strings.TrimPrefix(line, "/")
	p.blanket = strings.Trim(lastName(line), "*") == ""
	p.literal = line
	if wild := strings.IndexAny(line, `*?[\`); wild >= 0 {
		// Git before 2.52 matches the literal start of a path apart, which lets
		// the stars of "a**/b" cross folders, and match "ab".
		if !p.anchored || newGit && wild > 0 && line[wild-1] != '/' {
			wild = 0
		}
		glob, ok := wildmatch.Compile(line[wild:], fold)
		if !ok {
			return p, false
		}
		p.literal, p.glob = line[:wild], &glob
	}
	if fold {
		p.literal = wildmatch.Fold(p.literal)
	}
	return p, line != ""
}

// trimSpaces drops the spaces that end a line, except one that is escaped.
func trimSpaces(line string) string {
	trimmed := strings.TrimRight(line, " ")
	backslashes := len(trimmed) - len(strings.TrimRight(trimmed, `\`))
	return line[:min(len(line), len(trimmed)+backslashes%2)]
}

func lastName(path string) string { return path[strings.LastIndexByte(path, '/')+1:] }
