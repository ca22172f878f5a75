package suspect

import (
	"path"
	"slices"
	"strings"

	"timemachine/internal/cause/outline"
)

// Failure is what a failing run reported.
type Failure struct {
	// Tests are the failing tests' names.
	Tests []string
	// Frames are the places that the output points at, in its order.
	Frames []Frame
	// Output is the text of the failure.
	Output string
	// Broken says that the tests did not get as far as an assertion.
	Broken bool
	// NoTests says that the command is a build or a program, and no test run.
	NoTests bool
	// Command is the line that was run, and Cwd where, from the project's root.
	Command, Cwd string
}

// Frame is a path as a runner printed it, with a line if it gave one.
type Frame struct {
	Path string
	Line int
}

// maxTests is how many failing tests are followed into the code.
const maxTests = 24

// locatedFailure is a failure placed in the project.
type locatedFailure struct {
	Failure
	// lines has an entry for each file that the output names, with the lines it points at.
	lines map[string][]int
	// guessed has those of them that it names by an ending that other files share.
	guessed map[string]bool
	// testFiles are where the failing tests are, and tests the ones that were found there.
	testFiles []*outline.File
	tests     []*outline.Definition
	// unplaced says that testFiles are a guess, and likely has the tests that the output hints at.
	unplaced bool
	likely   []*outline.Definition
	// words are those of the output and the tests' names.
	words map[string]bool
	// numbers are those in the output, apart from line numbers, times and those in the tests' names.
	numbers map[string]bool
}

func locateFailure(p *project, failure Failure) *locatedFailure {
	if !failure.NoTests {
		failure.Output = withoutPasses(failure.Output)
	}
	s := &locatedFailure{Failure: failure, lines: map[string][]int{}, guessed: map[string]bool{}, words: map[string]bool{}}
	for _, word := range outline.Words(failure.Output + " " + strings.Join(failure.Tests, " ")) {
		s.words[word] = true
	}
	s.numbers = map[string]bool{}
	for _, word := range strings.FieldsFunc(failure.Output, func(r rune) bool { return r <= ' ' || strings.ContainsRune("\"'`,;()[]{}<>=-", r) }) {
		s.numbers[strings.TrimRight(word, ".:")] = true
	}
	for _, word := range outline.Words(strings.Join(failure.Tests, " ")) {
		delete(s.numbers, word)
	}
	var named []string
	frames := slices.Clone(failure.Frames)
	if !slices.ContainsFunc(frames, func(f Frame) bool { return f.Line > 0 }) {
		frames = append(frames, placesIn(failure.Output)...)
	}
	for _, word := range pathsIn(failure.Output + " " + strings.Join(failure.Tests, " ")) {
		frames = append(frames, Frame{Path: word})
	}
	for _, frame := range frames {
		files := s.locate(p, frame.Path)
		for _, file := range files {
			if _, seen := s.lines[file]; !seen {
				named, s.lines[file], s.guessed[file] = append(named, file), nil, true
			}
			if s.guessed[file] = s.guessed[file] && len(files) > 1; frame.Line > 0 {
				s.lines[file] = append(s.lines[file], frame.Line)
			}
		}
	}
	if s.NoTests {
		for _, file := range named {
			p.outline(file) // for the calls on the lines that it points at
		}
		s.findProgram(p)
		return s
	}
	if s.findTests(p, named); len(s.tests) < min(len(s.Tests), maxTests) {
		s.findTests(p, s.likelyTestFiles(p))
	}
	if len(s.testFiles) == 0 {
		// Without names, any test file that the output or the command mentions will do.
		for _, word := range pathsIn(s.Command) {
			named = append(named, s.locate(p, word)...)
		}
		for _, file := range named {
			if f := p.outline(file); f != nil && outline.IsTest(file) {
				s.testFiles = append(s.testFiles, f)
			}
		}
	}
	if len(s.testFiles)+len(s.lines) == 0 {
		s.guessTests(p)
	}
	return s
}

// origin is what ran the code, in words.
func (s *locatedFailure) origin() string {
	switch {
	case s.NoTests:
		return "the command"
	case s.unplaced:
		return "a test that may have failed"
	}
	return "the failing test"
}

// withoutPasses drops the lines about tests that passed, whose names would mislead.
func withoutPasses(output string) string {
	var kept strings.Builder
	for line := range strings.Lines(output) {
		text := strings.TrimSpace(line)
		begins := func(mark string) bool { return strings.HasPrefix(text, mark) }
		if !slices.ContainsFunc([]string{"✔", "✓", "ok ", "?  ", "PASS", "--- PASS", "=== ", "# Subtest"}, begins) &&
			!strings.Contains(text, " PASSED") && !strings.HasSuffix(text, "... ok") {
			kept.WriteString(line)
		}
	}
	return kept.String()
}

// pathsIn lists the words of text that could be paths.
func pathsIn(text string) (words []string) {
	for _, word := range strings.FieldsFunc(text, func(r rune) bool { return r <= ' ' || strings.ContainsRune("\"'`:,;()<>=", r) }) {
		if word = strings.TrimRight(word, "."); strings.ContainsAny(word, "./") {
			words = append(words, word)
		}
	}
	return words
}

// locate lists the files that a printed path may stand for.
func (s *locatedFailure) locate(p *project, printed string) []string {
	printed = path.Clean(strings.TrimPrefix(printed, "file://"))
	if !path.IsAbs(printed) {
		for _, file := range []string{path.Join(s.Cwd, printed), printed} {
			// Go prints a test file's name without its folder.
			if !p.blobs[file].IsZero() && (strings.Contains(printed, "/") || !strings.HasSuffix(file, "_test.go")) {
				return []string{file}
			}
		}
		if files := p.endingIn(strings.TrimLeft(printed, "./")); len(files) > 0 {
			return s.inNamedFolder(files)
		}
	}
	for _, foreign := range []string{"node_modules/", "site-packages/", "/pkg/mod/", "/.cargo/", "/rustc/", "/lib/python"} {
		if strings.Contains(printed, foreign) {
			return nil
		}
	}
	longest := ""
	for _, file := range p.byBase[path.Base(printed)] {
		if strings.HasSuffix(printed, "/"+file) && len(file) > len(longest) {
			longest = file
		}
	}
	if longest == "" {
		return nil
	}
	return []string{longest}
}

// inNamedFolder prefers the files whose folder the command or the output names.
func (s *locatedFailure) inNamedFolder(files []string) []string {
	if near := slices.DeleteFunc(slices.Clone(files), func(file string) bool { return !s.namesFolder(file) }); len(near) > 0 {
		return near
	}
	return files
}

func (s *locatedFailure) namesFolder(file string) bool {
	dir := path.Dir(file)
	return dir != "." && (strings.Contains(s.Output, dir) || strings.Contains(s.Command, dir) || s.Cwd != "" && strings.HasPrefix(file, s.Cwd+"/"))
}

// likelyTestFiles lists where to look for tests whose file the output does not give.
func (s *locatedFailure) likelyTestFiles(p *project) []string {
	var first, others []string
	for _, file := range p.paths {
		switch {
		case !outline.IsTest(file) && outline.LanguageOf(file) != outline.Rust:
		case s.namesFolder(file):
			first = append(first, file)
		default:
			others = append(others, file)
		}
	}
	return append(first, others...)
}

// findTests looks for the failing tests in files, by the lines pointed at and by name.
func (s *locatedFailure) findTests(p *project, files []string) {
	wanted := head(s.Tests, maxTests)
	wanted = slices.DeleteFunc(slices.Clone(wanted), func(name string) bool {
		return slices.ContainsFunc(s.tests, func(d *outline.Definition) bool { return isCalled(d, name) })
	})
	for _, file := range files {
		_, named := s.lines[file]
		// Half of what may be read is kept for the code under test.
		if !named && (len(wanted) == 0 || p.spent > maxContextBytes/2) {
			return
		}
		f := p.outline(file)
		if f == nil {
			continue
		}
		for _, line := range s.lines[file] {
			for d := f.At(line); d != nil && !s.guessed[file]; d = d.Parent {
				if d.Test {
					s.addTest(d)
					break
				}
			}
		}
		wanted = slices.DeleteFunc(wanted, func(name string) bool {
			var best *outline.Definition
			for _, d := range f.Definitions {
				if isCalled(d, name) && (best == nil || fit(d, name) > fit(best, name)) {
					best = d
				}
			}
			if best != nil {
				s.addTest(best)
			}
			return best != nil
		})
	}
}

func (s *locatedFailure) addTest(d *outline.Definition) {
	if len(s.tests) < maxTests && !slices.Contains(s.tests, d) {
		s.tests = append(s.tests, d)
	}
	if !slices.Contains(s.testFiles, d.File) {
		s.testFiles = append(s.testFiles, d.File)
	}
}

// isCalled reports whether a runner could report d under that name.
func isCalled(d *outline.Definition, name string) bool {
	switch {
	case d.File.Language == outline.Go:
		top, _, _ := strings.Cut(name, "/")
		return d.Name != "" && outline.IsTest(d.File.Path) && (d.Name == top || strings.HasSuffix(name, "."+d.Name))
	case !d.Test:
		return false
	case d.File.Language == outline.JavaScript || strings.Contains(d.Name, " "):
		return strings.HasSuffix(" "+name, " "+d.Name)
	}
	return slices.Contains(outline.Words(name), d.Name)
}

// fit is how much of a name d and the groups around it account for.
func fit(d *outline.Definition, name string) (n int) {
	for ; d != nil; d = d.Parent {
		if strings.Contains(name, d.Name) {
			n += len(d.Name)
		}
	}
	return n
}

// fails reports whether d is, or lies in, a failing test.
func (s *locatedFailure) fails(d *outline.Definition) bool {
	return d != nil && (slices.Contains(s.tests, d) || s.fails(d.Parent))
}
