package carry

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"timemachine/internal/cause/outline"
)

// anyTitle stands for a title that is computed.
const anyTitle = "${}"

// placeholder is where a table's row goes into a title.
var placeholder = regexp.MustCompile(`\$\{[^}]*\}|%[a-zA-Z#]|\$[\w.]+`)

// findTests marks the wanted tests, and returns the files that hold them. It
// looks first in those that the failure names, since a name may recur elsewhere.
func (s *Set) findTests(w Wanted) (holders []*part, err error) {
	mayHold := func(file string) bool { return outline.IsTest(file) || path.Ext(file) == ".rs" }
	named := s.sorted(func(file string) bool {
		return mayHold(file) && (slices.Contains(w.Files, file) || slices.ContainsFunc(w.Tests, func(name string) bool { return strings.HasPrefix(name, file) }))
	})
	missing := w.Tests
	for round, files := range [][]string{named, s.sorted(mayHold)} {
		found := map[string]bool{}
		for _, file := range files {
			if round > 0 && (len(missing) == 0 || slices.Contains(named, file)) {
				continue
			}
			text, ok, err := s.read(s.files[file])
			if err != nil {
				return nil, err
			} else if !ok || round > 0 && !mayName(file, text, missing) {
				continue
			}
			if !splits(outline.LanguageOf(file)) {
				s.whole[file] = true
				continue
			}
			p := newPart(file, text)
			for _, name := range missing {
				units, guessed := p.testsNamed(name, round == 0), false
				if len(units) == 0 && round == 0 {
					units = p.testsAt(w.Lines[file])
					guessed = len(units) > 0
				}
				for _, u := range units {
					p.needWhole(u)
					found[name] = found[name] || !guessed // another file may still spell the name
				}
			}
			if len(p.needed) > 0 {
				s.parts[file], holders = p, append(holders, p)
			}
		}
		missing = slices.DeleteFunc(slices.Clone(missing), func(name string) bool { return found[name] })
	}
	if len(holders) == 0 { // the failure is of a file, not of a test in it
		for _, file := range named {
			s.whole[file] = s.whole[file] || outline.IsTest(file)
		}
	}
	return holders, nil
}

// mayName spares taking apart a file that neither spells one of the names nor builds titles from a table.
func mayName(file, text string, tests []string) bool {
	return slices.ContainsFunc(tests, func(name string) bool { return strings.Contains(text, titleOf(name)) }) ||
		outline.LanguageOf(file) == outline.JavaScript && (strings.Contains(text, "(`") || strings.Contains(text, ".each"))
}

// testsNamed finds the tests that a runner may call name: by their title, else by a pattern, else by a computed title.
func (p *part) testsNamed(name string, computed bool) []*unit {
	var best []*unit
	most := 0
	for _, u := range p.all {
		if u.kind != test && !u.hasSubtests {
			continue
		}
		score := 0
		switch title := strings.NewReplacer(`\'`, `'`, `\"`, `"`).Replace(u.title); {
		case p.language != outline.JavaScript:
			if slices.Contains(outline.Words(strings.Split(name, "[")[0]), title) {
				score = 2
			}
		case title == anyTitle:
			if computed {
				score = 1
			}
		default:
			pieces := placeholder.Split(title, -1)
			length := len(strings.Join(pieces, ""))
			for i := range pieces {
				pieces[i] = regexp.QuoteMeta(pieces[i])
			}
			if fits, _ := regexp.MatchString(`(^|\s)`+strings.Join(pieces, ".*")+`($| [>›] )`, name); fits && (computed || length > 0) {
				score = 2 + length
			}
		}
		for in := u.parent; in != nil && score > 0 && p.language != outline.Go; in = in.parent {
			if heading := in.title + strings.Join(in.binds, ""); heading != "" && strings.Contains(name, heading) {
				score++
			}
		}
		if score > most {
			best, most = nil, score
		}
		if score == most && score > 0 {
			best = append(best, u)
		}
	}
	return best
}

// testsAt finds the tests that hold one of some lines.
func (p *part) testsAt(lines []int) []*unit {
	return slices.DeleteFunc(slices.Clone(p.all), func(u *unit) bool {
		return u.kind != test && !u.hasSubtests || !slices.ContainsFunc(lines, func(line int) bool {
			return u.holds(line) && !slices.ContainsFunc(u.members, func(m *unit) bool { return m.kind == test && m.holds(line) })
		})
	})
}

// titleOf returns the part of a test's name that its source spells out.
func titleOf(name string) string {
	for _, separator := range []string{"::", " > ", " › "} {
		if i := strings.LastIndex(name, separator); i >= 0 {
			name = name[i+len(separator):]
		}
	}
	if i := strings.IndexAny(name, "/[("); i > 0 {
		name = strings.TrimSpace(name[:i])
	}
	if !strings.Contains(name, " ") {
		name = name[strings.LastIndex(name, ".")+1:]
	}
	return name
}

// needWhole marks a test with all its subtests.
func (p *part) needWhole(u *unit) {
	p.need(u)
	for _, member := range u.members {
		p.needWhole(member)
	}
}

// need marks a unit, the groups around it, and their setup.
func (p *part) need(u *unit) {
	// Beside Rust's tests lies the code that they test, which must stay as it was.
	if u == nil || p.needed[u] || u != p.root && !u.forTests && u.kind != group && !outline.IsTest(p.path) {
		return
	}
	p.needed[u] = true
	if u.kind != imported {
		for _, name := range p.freeNames(u.tokens) {
			p.uses[name] = true
		}
	}
	p.need(u.parent)
	for _, member := range u.members {
		if member.kind == setup || member.kind == imported && (p.actsUnnamed(member) || has(member.tokens, "*") && !has(member.tokens, "as")) {
			p.need(member)
		}
	}
}

// actsUnnamed reports whether an import is there for its effect, as a trait's is: nothing uses it by name.
func (p *part) actsUnnamed(u *unit) bool {
	return len(u.binds) == 0 || p.language == outline.Rust && !has(u.tokens, "{") && !p.mentioned()[u.binds[len(u.binds)-1]]
}

// mentioned has the names that the file uses outside its imports.
func (s *source) mentioned() map[string]bool {
	if s.mentions == nil {
		s.mentions = map[string]bool{}
		for _, u := range s.all {
			for i, t := range u.tokens {
				if u.kind != imported && t.Kind == outline.Name && (s.language != outline.Go || at(u.tokens, i+1).Is(".")) {
					s.mentions[t.Text] = true
				}
			}
		}
	}
	return s.mentions
}

// follow marks all that the needed units of p lead to, there and in the files that support it.
func (s *Set) follow(p *part, tests []string) error {
	circle, err := s.supporters(p)
	if err != nil {
		return err
	}
	for grew := true; grew; {
		grew = false
		for _, q := range circle {
			for _, u := range q.all {
				used := slices.ContainsFunc(u.binds, func(name string) bool {
					return q.uses[name] || u.kind != imported && slices.ContainsFunc(circle, func(other *part) bool { return other.uses[name] })
				})
				// A test's name is not a use of it, and a member is used only with its group.
				if used && !q.needed[u] && u.kind != test && (u.parent == q.root || q.needed[u.parent] || u.kind == imported && q.language == outline.Go) {
					if u.kind != group || outline.IsTest(q.path) {
						q.need(u)
					}
					grew = grew || q.needed[u]
				}
			}
		}
	}
	for _, q := range circle {
		if len(q.needed) > 0 {
			s.parts[q.path] = q
			s.addFixtures(q, tests)
		}
	}
	return nil
}

// supporters returns p with the test files whose definitions it can use.
func (s *Set) supporters(p *part) ([]*part, error) {
	modules, dir := map[string]bool{}, path.Dir(p.path)
	for _, u := range p.all {
		if u.kind == imported || has(u.tokens, "mod") {
			for _, t := range u.tokens {
				modules[outline.Stem(t.Text)] = true
			}
		}
	}
	circle := []*part{p}
	for _, file := range s.sorted(func(file string) bool {
		switch stem := outline.Stem(file); {
		case file == p.path || outline.LanguageOf(file) != p.language:
			return false
		case p.language == outline.Go:
			return outline.IsTest(file) && path.Dir(file) == dir
		case stem == "conftest":
			return above(path.Dir(file), p.path)
		case stem == "mod", stem == "index", stem == "__init__":
			return outline.IsTest(file) && modules[path.Base(path.Dir(file))]
		default:
			return outline.IsTest(file) && modules[stem] && !strings.Contains(file, ".test.") && !strings.Contains(file, ".spec.")
		}
	}) {
		q := s.parts[file]
		if q == nil {
			text, _, err := s.read(s.files[file])
			if err != nil {
				return nil, err
			}
			q = newPart(file, text)
		}
		switch {
		case p.language == outline.JavaScript: // what a module exports is not told from its statements
			s.whole[file] = true
		case len(q.all) > 0 && (p.language != outline.Go || q.all[0].key == p.all[0].key):
			circle = append(circle, q)
		}
	}
	return circle, nil
}

func above(dir, file string) bool { return dir == "." || strings.HasPrefix(file, dir+"/") }

var fixtureFolders = []string{"testdata", "test_data", "test-data", "fixtures", "__fixtures__", "golden", "snapshots", "__snapshots__", "test", "tests", "__tests__", "spec"}

// addFixtures adds the test data that p's needed units or the tests' names spell.
// Other files stay, though a test may name them: they are what it tests.
func (s *Set) addFixtures(p *part, tests []string) {
	spelled := map[string]bool{}
	add := func(text string) {
		for word := range strings.FieldsFuncSeq(text, func(r rune) bool { return strings.ContainsRune("/[]:", r) }) {
			spelled[word], spelled[strings.ReplaceAll(word, " ", "_")] = true, true
		}
	}
	for _, name := range tests {
		add(name)
	}
	for u := range p.needed {
		for _, t := range u.tokens {
			if t.Kind == outline.Text {
				add(t.Text)
			}
		}
	}
	spelled[path.Base(p.path)+".snap"] = true
	for file := range s.files {
		pieces := strings.Split(file, "/")
		root := slices.IndexFunc(pieces[:len(pieces)-1], func(name string) bool { return slices.Contains(fixtureFolders, name) })
		if ext := path.Ext(file); root < 0 && (ext == ".golden" || ext == ".snap") {
			root, pieces = len(pieces)-1, slices.Insert(pieces, len(pieces)-1, "golden")
		}
		if root < 0 || !above(path.Clean(path.Join(pieces[:root]...)), p.path) {
			continue
		}
		inData := slices.ContainsFunc(pieces, func(name string) bool { return slices.Contains(fixtureFolders[:8], name) })
		if (inData || !outline.LanguageOf(file).IsCode()) && file != p.path && slices.ContainsFunc(pieces[root+1:], func(name string) bool {
			return !slices.Contains(fixtureFolders, name) && (spelled[name] || spelled[outline.Stem(name)])
		}) {
			s.whole[file] = true
		}
	}
}
