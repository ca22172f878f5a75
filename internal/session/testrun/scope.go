package testrun

import (
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"timemachine/internal/base/shell"
)

// Selection is the tests that a shell line selects. Verbosity, colour, pipes and
// redirections are no part of it.
type Selection struct{ parts []invocation }

// Scope returns what a line selects when it begins in cwd, which may be relative to root,
// the project's folder. Paths within that become relative, so that "cd /project && pytest" equals "pytest".
func Scope(command, root, cwd string) Selection {
	parts := invocations(shell.Commands(command), join(root, cwd), 0)
	for i := range parts {
		in := &parts[i]
		for j, target := range in.targets {
			if near, err := filepath.Rel(in.dir, target); err == nil && path.IsAbs(target) {
				in.targets[j] = near
			}
		}
		if below, inside := strings.CutPrefix(in.dir+"/", root+"/"); inside {
			in.dir = path.Clean(below)
		}
	}
	return Selection{parts}
}

// Covers reports whether a pass of s is evidence that the failures of a run of
// other passed. Those are given by the run's failing names and files.
func (s Selection) Covers(other Selection, failing, files []string) bool {
	return len(other.parts) > 0 && every(other.parts, func(failed invocation) bool {
		return slices.ContainsFunc(s.parts, func(in invocation) bool {
			unseen := in.Hidden && in.Stdout == "/dev/null" // the pass was that of another part of the line
			return !unseen && in.covers(failed, failing, files)
		})
	})
}

func (in invocation) covers(failed invocation, failing, files []string) bool {
	if !in.comparable(failed, files) || !subset(in.narrows, failed.narrows) || !subset(failed.modes, in.modes) {
		return false
	}
	named := len(in.names) == 0 || slices.Equal(in.names, failed.names) || len(failing) > 0 && every(failing, in.selectsName)
	// What a wrapper reaches is known only by its folder.
	wider := (failed.runner != nil || in.runner == nil || in.runner.operands != packages) && every(failed.places(), in.reaches)
	return named && (wider || in.reachesFailures(failed.dir, failing, files))
}

// comparable reports whether the two run the same suite. A wrapper's plain "test" is taken for the whole of it.
func (in invocation) comparable(failed invocation, files []string) bool {
	plain := func(w invocation) bool {
		return strings.HasSuffix(w.wrapper, " test") && strings.Count(w.wrapper, " ") == 1
	}
	switch {
	case in.runner != nil && failed.runner != nil:
		return in.runner == failed.runner || in.language == failed.language && in.language != "js"
	case in.runner == nil && failed.runner == nil:
		return in.dir == failed.dir && (in.wrapper == failed.wrapper || plain(in) && plain(failed) && in.language == "js" && failed.language == "js")
	case in.runner == nil:
		return plain(in) && (in.language == "" || in.language == failed.language)
	}
	return plain(failed) && (in.language == failed.language || slices.ContainsFunc(files, func(f string) bool { return languageOf(f) == in.language }))
}

// places returns the targets as paths. One that takes in all below it ends in "/...".
func (in invocation) places() []string {
	single := in.runner != nil && in.runner.operands == packages
	targets := in.targets
	if len(targets) == 0 {
		targets = []string{"."}
	}
	places := make([]string, len(targets))
	for i, target := range targets {
		if places[i] = join(in.dir, target); !single && !strings.Contains(target, "::") {
			places[i] = join(places[i], "...")
		}
	}
	return places
}

func (in invocation) reaches(place string) bool {
	return slices.ContainsFunc(in.places(), func(own string) bool {
		if own == "..." {
			return !hasPrefix(place, "/", "../")
		}
		own, below := strings.CutSuffix(own, "/...")
		globbed, _ := path.Match(own, strings.TrimSuffix(place, "/..."))
		return place == own || below && (globbed || strings.HasPrefix(place, own+"/")) || hasPrefix(place, own+"::", own+"[")
	})
}

// reachesFailures reports whether every failing test lies within the targets.
func (in invocation) reachesFailures(dir string, failing, files []string) bool {
	if len(failing) > 0 && every(failing, func(name string) bool { return strings.Contains(name, ".py::") }) {
		return every(failing, func(id string) bool { return in.reaches(locate(dir, id)) })
	}
	tests := slices.DeleteFunc(slices.Clone(files), func(file string) bool { return !isTestFile(file) })
	return len(tests) > 0 && every(tests, func(file string) bool {
		place := locate(dir, file)
		switch {
		case in.runner != nil && in.runner.operands == packages:
			return in.reaches(path.Dir(place))
		case in.runner != nil && in.runner.operands == fragments || in.runner == nil && in.language == "js":
			if strings.HasPrefix(place, in.dir+"/") || in.dir == "." {
				return in.reaches(place) || slices.ContainsFunc(in.targets, func(part string) bool { return strings.Contains(file, part) })
			}
		}
		return in.reaches(place)
	})
}

// locate places a path that is relative to the project's root, which is dir or a folder above it.
func locate(dir, file string) string {
	for lead := path.Dir(strings.SplitN(file, "::", 2)[0]); lead != "." && lead != "/"; lead = path.Dir(lead) {
		if dir == lead || strings.HasSuffix(dir, "/"+lead) {
			return dir + file[len(lead):]
		}
	}
	return join(dir, file)
}

func isTestFile(file string) bool {
	name := strings.ToLower(path.Base(file))
	return containsAny(name, "test", "spec") && name != "conftest.py" || containsAny("/"+file, "/test/", "/__tests__/", "/t/")
}

// selectsName reports whether the name filters take in a test.
func (in invocation) selectsName(name string) bool {
	return slices.ContainsFunc(in.names, func(pattern string) bool {
		switch in.language {
		case "go":
			// Each level of the pattern applies to that level of the name.
			levels := strings.Split(name, "/")
			for i, part := range strings.Split(pattern, "/") {
				if i < len(levels) && !matches(part, levels[i]) {
					return false
				}
			}
			return true
		case "python":
			return slices.ContainsFunc(strings.Split(pattern, " or "), func(either string) bool {
				return every(strings.Split(either, " and "), func(term string) bool {
					word, negated := strings.CutPrefix(strings.TrimSpace(term), "not ")
					return !strings.ContainsAny(pattern, "()") && strings.Contains(strings.ToLower(name), strings.ToLower(word)) != negated
				})
			})
		}
		return matches(pattern, strings.NewReplacer(" › ", " ", " > ", " ").Replace(name))
	})
}

func matches(pattern, name string) bool {
	matched, err := regexp.MatchString(pattern, name)
	return err == nil && matched
}

func every[T any](list []T, holds func(T) bool) bool {
	return !slices.ContainsFunc(list, func(item T) bool { return !holds(item) })
}

func subset(some, all []string) bool {
	return every(some, func(s string) bool { return slices.Contains(all, s) })
}

// stoppedEarly reports whether a silent failure is more likely that of the edit or check joined to the tests by &&.
func (in invocation) stoppedEarly() bool {
	if in.runner == nil || in.Stdout != "" || len(in.before) == 0 {
		return false
	}
	guard := in.before[len(in.before)-1]
	return !guard.Hidden && (edits(guard) || among(guard.Words[0], "test [ grep ls which"))
}

// edits reports whether a command is a usual way to change source files.
func edits(c shell.Command) bool {
	switch name, args := program(c.Words[0]), c.Words[1:]; {
	case among(name, "sed perl"):
		return slices.ContainsFunc(args, func(arg string) bool { return hasPrefix(arg, "-i", "-pi", "-Ei", "-0pi", "--in-place") })
	case name == "git":
		return len(args) > 0 && among(args[0], "stash checkout switch restore reset apply revert mv rm")
	case name == "python":
		return len(args) == 0 || args[0] == "-"
	case among(name, "cat echo printf"):
		return c.Stdout != "" && !hasPrefix(c.Stdout, "/dev/", "/tmp/", shell.Expanded)
	default:
		return among(name, "cp mv patch")
	}
}

// Edits reports whether the line also changes files, before its last tests and after them.
func (s Selection) Edits() (before, after bool) {
	if len(s.parts) == 0 {
		return false, false
	}
	last := s.parts[len(s.parts)-1]
	return slices.ContainsFunc(last.before, edits), slices.ContainsFunc(last.after, edits)
}
