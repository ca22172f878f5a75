package suspect

import (
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"timemachine/internal/cause/outline"
)

// place matches path:12, path(12,3) and Python's "path", line 12.
var place = regexp.MustCompile(`([^\s"'():]+\.\w+)(?::|\(|", line )(\d+)`)

// placesIn finds the frames in the output of a command that no test runner's reader has gone through.
func placesIn(output string) (frames []Frame) {
	for _, match := range place.FindAllStringSubmatch(output, maxNamesakes) {
		line, _ := strconv.Atoi(match[2])
		frames = append(frames, Frame{match[1], line})
	}
	return frames
}

// findProgram takes the files that a command starts for the roots of what ran.
func (s *locatedFailure) findProgram(p *project) {
	var files []string
	words := strings.Fields(s.Command)
	for _, word := range pathsIn(s.Command) {
		files = append(files, s.locate(p, word)...)
	}
	if at := slices.Index(words, "run"); at > 0 && words[at-1] == "go" && at+1 < len(words) {
		files = append(files, p.byDir[path.Join(s.Cwd, words[at+1])]...)
	}
	for _, file := range files {
		if f := p.outline(file); f != nil && f.Language.IsCode() {
			s.testFiles = append(s.testFiles, f)
		}
	}
}

// guessTests stands in where the output was cut before it named a test or a file. It takes
// the tests that hold the values that were printed, or else every test file that may have run.
func (s *locatedFailure) guessTests(p *project) {
	var files []*outline.File
	holders := map[string][]*outline.Definition{}
	for _, file := range s.likelyTestFiles(p) {
		f := p.outline(file)
		if f == nil || p.spent > maxContextBytes/2 {
			break
		}
		files = append(files, f)
		for _, d := range f.Definitions {
			for _, t := range d.Tokens {
				if d.Test && t.Kind != outline.Mark && s.printed(t) && !slices.Contains(holders[t.Text], d) && len(holders[t.Text]) <= maxTests {
					holders[t.Text] = append(holders[t.Text], d)
				}
			}
		}
	}
	points, most := map[*outline.Definition]int{}, 0
	for _, tests := range holders {
		for _, d := range tests {
			if len(tests) <= maxHolders {
				points[d] += maxHolders + 1 - len(tests)
				most = max(most, points[d])
			}
		}
	}
	for _, f := range files {
		for _, d := range f.Definitions {
			if most > 0 && points[d] == most {
				s.likely = append(s.likely, d)
			}
		}
		if most == 0 || slices.ContainsFunc(s.likely, func(d *outline.Definition) bool { return d.File == f }) {
			s.testFiles = append(s.testFiles, f)
		}
	}
	s.unplaced = true
}

// maxHolders is how many tests may share a printed value that still points at them.
const maxHolders = 3
