package suspect

import (
	"cmp"
	"fmt"
	"math"
	"path"
	"slices"
	"strings"

	"timemachine/internal/cause/outline"
)

// clue is points with the reason for them; one without words is not worth telling.
type clue struct {
	points float64
	words  string
}

type clues []clue

func (c *clues) add(points float64, format string, a ...any) {
	*c = append(*c, clue{points, fmt.Sprintf(format, a...)})
}

func (c clues) total() (sum float64) {
	for _, one := range c {
		sum += one.points
	}
	return sum
}

// judge weighs changes against one failure.
type judge struct {
	*locatedFailure
	p     *project
	graph *graph
	// callPaths has, for each of starts, the ways into the code.
	starts    []*outline.Definition
	callPaths []map[*outline.Definition]callPath
	// otherNames and otherPaths are those of a sample of the tests that did not fail.
	otherNames []string
	otherPaths []map[*outline.Definition]callPath
	// spread is how many definitions use each name or literal.
	spread map[string]int
	// inTests has the names and literals in the failing tests' bodies.
	inTests map[string]bool
	// quoting has, by a file's name, the code under test that has it in a string.
	quoting map[string][]*outline.Definition
	// packages are the matches of installed in the output.
	packages [][]string
	// weighed keeps the clues about a definition, which may hold many edits.
	weighed             map[*outline.Definition]clues
	firstStep, lastStep int
}

func newJudge(p *project, s *locatedFailure, changes []Change) *judge {
	j := &judge{locatedFailure: s, p: p, graph: newGraph(p, s), starts: s.tests, spread: map[string]int{}, inTests: map[string]bool{}}
	j.quoting, j.weighed = map[string][]*outline.Definition{}, map[*outline.Definition]clues{}
	j.packages = installed.FindAllStringSubmatch(s.Output, maxNamesakes)
	if len(j.starts) == 0 {
		j.starts = s.likely
	}
	if len(j.starts) == 0 {
		for _, f := range s.testFiles {
			j.starts = append(j.starts, f.Definitions...)
		}
	}
	j.starts = head(j.starts, maxTests)
	for _, test := range j.starts {
		j.callPaths = append(j.callPaths, j.graph.from(test))
		for _, t := range test.File.Between(test.First, test.Last) {
			j.inTests[t.Text] = true
		}
	}
	last := map[string]*outline.Definition{}
	for _, f := range p.loaded {
		_, underTest := j.graph.imports[f.Path]
		for _, d := range f.Definitions {
			for _, t := range d.Tokens {
				if t.Kind != outline.Mark && last[t.Text] != d {
					last[t.Text] = d
					if j.spread[t.Text]++; underTest && t.Kind == outline.Text {
						j.quoting[path.Base(t.Text)] = append(j.quoting[path.Base(t.Text)], d)
					}
				}
			}
		}
	}
	for _, c := range changes {
		for _, n := range c.Steps {
			j.firstStep, j.lastStep = min(cmp.Or(j.firstStep, n), n), max(j.lastStep, n)
		}
	}
	j.sampleOthers()
	return j
}

func (j *judge) weigh(c Change, r *revision) Suspect {
	s := Suspect{Change: c}
	ofFile := j.fileClues(c)
	found, share, excuse := ofFile, 1.0, ""
	if r != nil {
		best := -1.0
		for i := range r.edits {
			all := append(j.editClues(r, &r.edits[i]), ofFile...)
			part, why := j.discount(r, &r.edits[i])
			score, first := all.total()*part, r.edits[i].NewStart+1
			if s.Leads = append(s.Leads, Lead{c.Path, first, max(first, r.edits[i].NewEnd), score}); score > best {
				best, found, share, excuse = score, all, part, why
				s.Reached = r.edits[i].nature == substantive && !outline.IsTest(c.Path) && slices.ContainsFunc(head(r.edits[i].touched, 200), func(d *outline.Definition) bool {
					strength, _ := j.reach(d)
					return strength > 0 && d.Parent != nil && !j.fails(d)
				})
				s.Hunk, s.Edit, s.Line = r.hunk(i), r.edits[i].Edit, max(1, min(r.edits[i].NewStart+1, len(r.newLines)))
			}
		}
	}
	switch language := outline.LanguageOf(c.Path); {
	case outline.IsLock(c.Path):
	case c.ByRun && !language.IsCode() && j.NoTests:
		share, excuse = 0.1, "the command itself wrote it"
	case c.ByRun && !language.IsCode():
		share, excuse = 0.1, "a test run wrote it"
	case language == outline.Prose && !j.mentions(c.Path):
		share, excuse = 0.05, "it is documentation"
	case language == outline.Prose:
		share /= 2
	}
	s.Score = found.total() * share
	if s.Leads == nil {
		s.Leads = []Lead{{c.Path, 1, math.MaxInt, s.Score}}
	}
	// What counts against the file counts against each of its lines.
	if best := slices.MaxFunc(s.Leads, func(a, b Lead) int { return cmp.Compare(a.Score, b.Score) }).Score; best > 0 {
		for i := range s.Leads {
			s.Leads[i].Score *= s.Score / best
		}
	}
	slices.SortStableFunc(found, func(a, b clue) int { return cmp.Compare(b.points, a.points) })
	for _, one := range found {
		if one.words != "" {
			s.Evidence = append(s.Evidence, one.words)
		}
	}
	if len(s.Evidence) == 0 {
		s.Evidence = []string{"it changed, though nothing ties it to the failure"}
	}
	if excuse != "" {
		s.Evidence = append(s.Evidence, "but "+excuse)
	}
	return s
}

// discount is the share of its points that an edit keeps, and why not all.
func (j *judge) discount(r *revision, e *edit) (float64, string) {
	file := r.new.Path
	switch {
	case j.Broken && j.pointsInto(file, e.NewStart+1, e.NewEnd) > 0 && e.nature != cosmetic:
		return 1, ""
	case e.nature == cosmetic && (r.new.Language != outline.Data || !j.mentions(file)):
		return 0.05, "only comments, spacing or formatting changed"
	case e.nature == renaming:
		return 0.15, "it only renames variables"
	case slices.ContainsFunc(e.touched, j.fails):
		return 0.6, ""
	case outline.IsTest(file) && len(j.tests) > 0 && !slices.ContainsFunc(e.touched, func(d *outline.Definition) bool { return !d.Test }):
		return 0.1, "only other tests changed"
	case outline.IsTest(file):
		return 0.6, ""
	case j.lacksValue() && j.besideCrash(r, e):
		return 0.5, "the missing value does not seem to come from this change"
	case j.Broken && len(j.tests) == 0:
		return 1, ""
	}
	return r.breadth(e), ""
}

// pointsInto returns a line from first to last that the output points at, or 0.
func (j *judge) pointsInto(file string, first, last int) int {
	for _, line := range j.lines[file] {
		if first <= line && line <= last {
			return line
		}
	}
	return 0
}

// mentions reports whether the output or a failing test names a file.
func (j *judge) mentions(file string) bool {
	_, named := j.lines[file]
	return named || j.quotedBy(file) != nil
}

// quotedBy returns the code nearest to a failing test that has a file's name in a string.
func (j *judge) quotedBy(file string) (by *outline.Definition) {
	best := -1.0
	for _, d := range head(j.quoting[path.Base(file)], maxNamesakes) {
		if strength, _ := j.reach(d); strength > best {
			by, best = d, strength
		}
	}
	return by
}

// fileClues are those that hold for a file whatever changed in it.
func (j *judge) fileClues(c Change) clues {
	found := clues{{points: 10 + 0.5*float64(min(len(c.Steps), 4))}}
	if len(c.Steps) > 0 {
		found = append(found, clue{points: 3 * float64(c.Steps[len(c.Steps)-1]-j.firstStep) / float64(max(1, j.lastStep-j.firstStep))})
	}
	code := outline.LanguageOf(c.Path).IsCode()
	gone := c.From
	if c.New.IsZero() {
		gone = c.Path
	} else if code && !j.Broken && c.Old.ID != c.New.ID { // it was found under its new name
		gone = ""
	}
	switch lines, named := j.lines[c.Path]; {
	case gone != "" && j.words[outline.Stem(gone)]:
		found.add(90, "%s is gone, and the failure names it", gone)
	case !named:
	case j.guessed[c.Path]:
		found.add(8, "the failure names a file called %s", path.Base(c.Path))
	case !code:
		found.add(100, "the failure names it")
	case j.Broken && len(lines) > 0 && len(j.tests) == 0:
		found.add(30, "the error is at its line %d", lines[0])
	case !outline.IsTest(c.Path):
		found.add(12, "the failure names it")
	}
	if !code {
		return append(found, j.dataClues(c.Path)...)
	}
	if outline.IsTest(c.Path) {
		return found
	}
	switch hops, ok := j.graph.imports[c.Path]; {
	case ok && hops == 0 && j.NoTests:
		found.add(15, "the command runs it")
	case !ok || hops == 0:
	case hops > 1:
		found.add(6+8/float64(hops), "%s imports it through other files", j.origin())
	case outline.LanguageOf(c.Path) == outline.Go && slices.ContainsFunc(j.testFiles, func(f *outline.File) bool { return path.Dir(f.Path) == path.Dir(c.Path) }):
		found.add(15, "it is in the package of %s", j.origin())
	default:
		found.add(15, "%s imports it", j.origin())
	}
	namesakes, near := 0, 0.0
	var namesake string
	for _, f := range j.testFiles {
		subject := outline.Subject(f.Path)
		if f.Path == c.Path || fold(subject) == fold(outline.Stem(c.Path)) && slices.Contains(nearest(f.Path, append(slices.Clip(j.p.byStem[strings.ToLower(subject)]), c.Path)), c.Path) {
			namesakes, namesake = namesakes+1, f.Path
		}
		near = max(near, float64(sharedFolders(f.Path, c.Path))/float64(max(1, strings.Count(f.Path, "/"))))
	}
	if namesakes > 0 && !j.NoTests && !j.unplaced {
		found.add(10+20*float64(namesakes)/float64(len(j.testFiles)), "its tests, in %s, fail", namesake)
	}
	if (len(j.testFiles) == 0 || j.unplaced) && j.namesFolder(c.Path) {
		found.add(15, "the command or the failure names its folder")
	}
	return append(found, clue{points: 6 * near})
}

// dataClues tie a file that is not code to the failure.
func (j *judge) dataClues(file string) (found clues) {
	if by := j.quotedBy(file); by != nil {
		strength, _ := j.reach(by)
		found.add(30+60*strength, "%s names it", by.File.Path)
	}
	if _, ok := j.graph.imports[file]; ok {
		found.add(20, "%s imports it", j.origin())
	}
	if stem := outline.Stem(file); len(stem) > 2 && slices.ContainsFunc(j.Tests, func(name string) bool { return strings.HasSuffix(name, "/"+stem) }) {
		found.add(60, "a failing test is named after it")
	}
	if outline.IsLock(file) {
		found.add(50, "it is a lock file, so the dependencies may have changed")
	}
	switch path.Base(file) {
	case "go.mod", "package.json", "tsconfig.json", "pyproject.toml", "requirements.txt", "Cargo.toml", "Makefile":
		found.add(10, "it sets how the project is built")
	}
	return found
}
